import { readFile } from 'node:fs/promises'
import { setTimeout } from 'node:timers/promises'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { MOUNT } from '../../lib/routes.ts'
import { RELEASES } from '../../testbed/archivebox.ts'
import { RELEASE } from '../../testbed/operator.ts'
import { admin, bed, kubectl, library, ownCollection, read } from '../cluster/bed.ts'
import { begin } from '../support/http.ts'
import { tasksIn } from '../support/tasks.ts'

const archivebox = ownCollection(RELEASES.current, { labelled: true })
const tasks = tasksIn(kubectl, archivebox.name)
const containers = async () =>
  (await read(RELEASE, 'pods')).items.flatMap(({ status }) =>
    status.containerStatuses.map(({ containerID }) => containerID),
  )
let user, before

beforeAll(async () => {
  await archivebox.start()
  const program = await readFile(new URL('hostile-opencode.ts', import.meta.url), 'utf8')
  await archivebox.exec(
    'sh',
    '-c',
    'mkdir /data/bin; printf %s "$0" >/data/bin/opencode; chmod +x /data/bin/opencode',
    program,
  )
  const env = [{ name: 'PATH', value: '/data/bin:/usr/local/bin:/usr/bin:/bin' }]
  await archivebox.addAgent({ env, frontDoor: true, idleTimeout: '0s' })
  await archivebox.agentReady()
  user = await admin(archivebox)
  before = await containers()
})

afterAll(async () => {
  expect(await containers(), 'No gateway or controller has run out of memory').toEqual(before)
})

test('its pages, cookies and redirects never reach the browser', async () => {
  const [page, file, ...redirects] = await Promise.all(
    ['/session/page', '/api/fs/read/page', '/session/away', '/session/above'].map((path) => user.api(path)),
  )
  expect([page.status, page.text]).toEqual([404, 'Not found.\n'])
  expect([file.text, file.headers['content-type'], file.headers['set-cookie']]).toEqual([
    '<script>1</script>',
    'application/octet-stream',
    undefined,
  ])
  expect(redirects.map(({ status, headers }) => [status, headers.location])).toEqual(Array(2).fill([503, undefined]))
})

test('endless bodies are held back or cut off, and other collections are served meanwhile', async () => {
  const neighbour = await admin(library)
  const unread = Array.from({ length: 50 }, () =>
    begin(bed.ports.gateway, `${MOUNT}/session/endless`, { headers: user.headers() }),
  )
  for (const { outgoing } of unread) outgoing.end()
  for (const { response } of unread) expect((await response).on('error', () => {}).statusCode).toBe(200)
  const streams = await Promise.all(Array.from({ length: 100 }, (_, index) => user.events(`/event?${index}`)))
  expect((await user.api('/server/key/session')).status).toBe(503)
  expect(await neighbour.ask('run echo served-$((1+1))')).toContain('served-2')
  await expect.poll(() => streams.filter(({ closed }) => !closed).length, { timeout: 90_000 }).toBe(0)
  expect(new Set(streams.flatMap(({ events }) => events.map(({ event }) => event)))).toEqual(new Set(['error']))
  for (const { outgoing } of unread) outgoing.destroy()
})

test("its task ends at its timeout, and holds up no other collection's", async () => {
  const [stuck] = await tasks.add({ prompt: 'count 1', timeout: '15s' })
  await setTimeout(3000)
  const others = tasksIn(kubectl, library.name)
  expect((await others.end((await others.add('count 1'))[0])).phase).toBe('Succeeded')
  expect((await tasks.end(stuck)).reason).toBe('TimedOut')
})
