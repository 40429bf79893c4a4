import { setTimeout } from 'node:timers/promises'
import { beforeAll, expect, test } from 'vitest'
import { FAILURE_LIFETIME_MS } from '../../gateway/access/answers.ts'
import { RELEASES } from '../../testbed/archivebox.ts'
import { VOLUMES } from '../../testbed/node.ts'
import { admin, annex, bed, conditionOf, inAgent, kubectl, ownCollection } from '../cluster/bed.ts'
import { SCRIPTED } from '../cluster/collections.ts'
import { onNode } from '../cluster/faults.ts'
import { extension, keysOf, promptsIn, tasksIn } from '../support/tasks.ts'
import { visitor } from '../support/visitor.ts'

const archivebox = ownCollection(RELEASES.current, { labelled: true })
const tasks = tasksIn(kubectl, archivebox.name)
const state = `${VOLUMES}/${archivebox.name}/opencode`
const PATIENT = { timeout: 120_000, interval: 500 }
const change = (spec) => tasks.change('agentruntime', archivebox.name, spec)
const reaches = (reason, type = 'Ready') =>
  expect.poll(async () => (await conditionOf(archivebox, type))?.reason, PATIENT).toBe(reason)
const events = () =>
  kubectl.run(['get', 'events', '--namespace', archivebox.name, '--field-selector=involvedObject.kind=AgentRuntime'])
const sql = (statement) =>
  archivebox.exec('python', '-c', `import sqlite3; sqlite3.connect('/data/index.sqlite3').execute('${statement}')`)
const config = (setting) => archivebox.exec('archivebox', 'config', '--set', setting)
let user, client

beforeAll(async () => {
  await archivebox.start()
  // A small volume of its own for the state folder, which can be filled and made read-only.
  await onNode(bed, 'sh', '-c', `mkdir -p ${state} && mount -t tmpfs -o size=64m,uid=911,gid=911 state ${state}`)
  await archivebox.addAgent({ ...SCRIPTED, frontDoor: true, idleTimeout: '0s' })
  await archivebox.capture('faults')
  await archivebox.agentReady()
  const keys = await keysOf(archivebox)
  user = await admin(archivebox)
  client = extension(archivebox.origin, keys.admin, keys.snapshot)
})

const signalServer = (name) => archivebox.exec('pkill', `-${name}`, '-f', 'uvicorn')
const scale = (count) =>
  kubectl.run(['scale', archivebox.workload, `--replicas=${count}`, '--namespace', archivebox.name])

test.each([
  ['hangs', () => signalServer('STOP'), () => signalServer('CONT')],
  ['answers 500', () => sql('ALTER TABLE auth_user RENAME TO gone'), () => sql('ALTER TABLE gone RENAME TO auth_user')],
  ['is down, and then restarted', () => scale(0), () => scale(1)],
])(
  'while ArchiveBox %s nobody gets in, other collections are served, and no task is lost',
  { timeout: 300_000 },
  async (_, fault, mend) => {
    const [task] = await tasks.add('count 100')
    await tasks.working(task)
    const neighbour = await admin(annex)
    await fault()
    try {
      await setTimeout(5500)
      const refused = Promise.all([user.api('/session'), client.submit('count 1')])
      expect((await neighbour.api('/session')).status).toBe(200)
      expect((await refused).map(({ status }) => status)).toEqual([503, 503])
      expect([302, 503]).toContain((await visitor(archivebox.origin).api('/session')).status)
    } finally {
      await mend()
    }
    await expect.poll(async () => (await user.api('/session')).status, PATIENT).toBe(200)
    // The other replica may still remember its failed check.
    await setTimeout(FAILURE_LIFETIME_MS)
    const { phase, sessionId } = await tasks.end(task)
    expect([phase, (await promptsIn(user, sessionId)).filter((text) => text.includes('count 100')).length]).toEqual([
      'Succeeded',
      1,
    ])
  },
)

test('a task that is accepted while the volume is full runs once there is room', { timeout: 300_000 }, async () => {
  await inAgent(archivebox, 'cat /dev/zero >opencode/filler 2>/dev/null; true')
  const { status, headers } = await client.submit('count 3')
  await setTimeout(20_000)
  await onNode(bed, 'rm', `${state}/filler`)
  expect(status).toBe(201)
  await expect
    .poll(async () => (await client.request(headers.location)).json(), PATIENT)
    .toMatchObject({ phase: 'Succeeded', result: '1 2 3' })
})

test('a read-only volume is named, and its tasks wait', async () => {
  await change({ suspend: true })
  await kubectl.wait(archivebox.name, `pod/${archivebox.name}-agent`, 'delete')
  await onNode(bed, 'mount', '-o', 'remount,ro', state)
  await change({ suspend: false })
  await reaches('CollectionUnwritable')
  const [task] = await tasks.add('count 1')
  await tasks.reaches(task, ({ reason }) => reason === 'RuntimeNotReady')
  await onNode(bed, 'mount', '-o', 'remount,rw', state)
  expect((await tasks.end(task)).phase).toBe('Succeeded')
})

const inSpec = (spec) => [
  () => change(spec),
  () => change(Object.fromEntries(Object.keys(spec).map((name) => [name, null]))),
]
const CONFIG_FILE = '/data/opencode/config/opencode/opencode.json'

test.each([
  ['ImagePullFailed', ...inSpec({ image: 'absent:1', imagePullPolicy: 'Never' })],
  ['Unschedulable', ...inSpec({ resources: { requests: { cpu: '500' } } })],
  ['OutOfMemory', ...inSpec({ resources: { limits: { memory: '150Mi' } } })],
  ['CaBundleMissing', ...inSpec({ network: { caBundle: { name: 'absent' } } })],
  ['AgentDisabled', () => config('PLUGINS=title,wget'), () => config('PLUGINS=')],
  ['AgentDisabled', () => config('OPENCODE_ENABLED=False'), () => config('OPENCODE_ENABLED=True')],
  [
    'OpenCodeConfigInvalid',
    () => inAgent(archivebox, `echo '{,' >${CONFIG_FILE}; pkill -x opencode`),
    () => archivebox.exec('rm', CONFIG_FILE),
  ],
])(
  '%s is in the condition and an Event, and clears once mended (%#)',
  { timeout: 300_000 },
  async (reason, fault, mend) => {
    await fault()
    try {
      await reaches(reason)
      await expect.poll(events).toMatch(new RegExp(`Warning +${reason}`))
    } finally {
      await mend()
    }
    await reaches('AgentRunning')
  },
)

test("a state folder that ArchiveBox's stored configuration has moved is named", async () => {
  await config('OPENCODE_STATE_DIR=/data/elsewhere')
  await reaches('StateFolderMoved', 'StateFolderShared')
  await config('OPENCODE_STATE_DIR=/data/opencode')
  await reaches(undefined, 'StateFolderShared')
})
