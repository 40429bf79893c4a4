import { BlockList } from 'node:net'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { MOUNT } from '../../lib/routes.ts'
import { ADMIN, answerAsArchiveBox, HOST, startFakeSite } from '../../tests/support/fake-site.ts'
import { send } from '../../tests/support/http.ts'
import { ANSWER_LIFETIME_MS } from './answers.ts'

test("ArchiveBox is asked with the caller's Host and its own cookies, and nothing else", async () => {
  const { call, archivebox } = await startFakeSite()
  const cookie = `other=1; ${ADMIN.cookie};archivebox_csrftoken_1=t; not_archivebox_sessionid_1=x`
  await call('/session', {
    headers: { host: 'Admin.Archive.test:8443', cookie, authorization: 'Bearer key', 'remote-user': 'admin' },
  })
  const [{ method, url, headers }] = archivebox.requests
  expect({ method, url, ...headers, connection: undefined }).toEqual({
    method: 'HEAD',
    url: '/admin/agent/',
    host: 'admin.archive.test:8443',
    cookie: `${ADMIN.cookie}; archivebox_csrftoken_1=t`,
    'x-forwarded-proto': 'https',
  })
})

test('a burst of requests shares one probe, whose answer serves nobody else and expires', async () => {
  const { call, archivebox } = await startFakeSite()
  const replies = await Promise.all(Array.from({ length: 20 }, () => call('/session')))
  expect(replies.map(({ status }) => status)).toEqual(Array(20).fill(200))
  expect(archivebox.requests).toHaveLength(1)
  expect((await call('/session', { headers: { cookie: 'archivebox_sessionid_1=other' } })).status).toBe(302)
  archivebox.handler = (_, response) => response.writeHead(403).end()
  await setTimeout(ANSWER_LIFETIME_MS)
  expect((await call('/session')).status).toBe(403)
})

test.each([
  ['answers 500', (_, response) => response.writeHead(500).end()],
  ['answers 200 like any other server', (_, response) => response.writeHead(200).end()],
  ['redirects somewhere unknown', (_, response) => response.writeHead(302, { location: 'https://sso.test/' }).end()],
  ['drops the connection', (request) => request.socket.destroy()],
  ['hangs', () => {}],
])('nobody gets in while ArchiveBox %s, and they do once it recovers', async (_, handler) => {
  const { call, archivebox, pod } = await startFakeSite()
  archivebox.handler = handler
  expect((await call('/session')).status).toBe(503)
  expect(pod.requests).toEqual([])
  archivebox.handler = answerAsArchiveBox
  await expect.poll(async () => (await call('/session')).status).toBe(200)
})

test("a 200 counts only with a credential, and only on ArchiveBox's own hosts", async () => {
  const { call, archivebox } = await startFakeSite()
  archivebox.handler = (_, response) => answerAsArchiveBox({ headers: ADMIN }, response)
  expect((await call('/session', { headers: { cookie: '' } })).status).toBe(503)
  expect((await call('/session', { headers: { host: `snap-0123456789ab.${HOST}` } })).status).toBe(403)
})

test('an anonymous caller is sent to log in and back to the same address', async () => {
  const { port } = await startFakeSite()
  const { status, headers } = await send(port, '/admin/agent/?session=ses_1&a=b', { headers: { host: HOST } })
  expect(status).toBe(302)
  expect(headers.location).toBe('/admin/login/?next=/admin/agent/%3Fsession%3Dses_1%26a%3Db')
})

test.each([
  ['127.0.0.0', 200],
  ['192.0.2.0', 302],
])('the user header counts only from a listed proxy (%s/24)', async (network, status) => {
  const trusted = new BlockList()
  trusted.addSubnet(network, 24)
  const { port } = await startFakeSite({ proxyLogin: { header: 'x-user', trusted } })
  expect((await send(port, `${MOUNT}/session`, { headers: { host: HOST, 'x-user': 'admin' } })).status).toBe(status)
})

test('a flood of made-up cookies stops reaching ArchiveBox, and locks out nobody who has passed before', async () => {
  const site = await startFakeSite()
  const statusWith = async (cookie) => (await site.call('/session', { headers: { cookie } })).status
  expect(await statusWith(ADMIN.cookie)).toBe(200)
  const flood = () =>
    Promise.all(Array.from({ length: 300 }, () => statusWith(`archivebox_sessionid_1=${Math.random()}`)))
  expect(new Set(await flood())).toEqual(new Set([302, 429]))
  expect(site.archivebox.requests.length).toBeLessThan(200)
  await setTimeout(ANSWER_LIFETIME_MS)
  await flood()
  expect(await statusWith(ADMIN.cookie)).toBe(200)
})
