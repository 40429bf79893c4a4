import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { MOUNT } from '../../lib/routes.ts'
import { ADMIN, HOST, SCRIPT, startFakeSite } from '../../tests/support/fake-site.ts'
import { MAX_HELD } from './agent-links.ts'
import { begin } from '../../tests/support/http.ts'

const JSON_TYPE = { 'content-type': 'application/json' }
const MEGABYTE = Buffer.alloc(1 << 20)

/** Writes until the stream has been blocked for a while, and gives the megabytes that it took. */
async function writeUntilBlocked(stream) {
  for (let written = 1; written < 512; written++) {
    if (!stream.write(MEGABYTE) && !(await Promise.race([once(stream, 'drain'), setTimeout(500)]))) return written
  }
  return Infinity
}

test("the pod gets the request as written, with the gateway's credential and none of the user's", async () => {
  const { call, pod } = await startFakeSite()
  pod.handler = async (request, response) => response.writeHead(201, JSON_TYPE).end(await text(request))
  const secrets = {
    authorization: 'Bearer key',
    'x-archivebox-api-key': 'key',
    'remote-user': 'admin',
    referer: 'https://archive.test/',
  }
  const reply = await call('/session/a%2Fb?x=%E2%9C%93&x=2', {
    json: { é: 1 },
    headers: { ...secrets, 'x-opencode-directory': '/data' },
  })
  expect([reply.status, reply.json()]).toEqual([201, { é: 1 }])
  const [{ url, headers }] = pod.requests
  expect(url).toBe('/session/a%2Fb?x=%E2%9C%93&x=2')
  expect(Object.keys(headers).sort()).toEqual([
    'authorization',
    'connection',
    'content-length',
    'content-type',
    'host',
    'x-opencode-directory',
  ])
  expect(headers.authorization).toBe('Basic ours')
})

test.each(['text/html', 'image/svg+xml', 'text/javascript', 'application/json, text/html'])(
  'a pod cannot serve %s or set a cookie',
  async (type) => {
    const { call, pod } = await startFakeSite()
    const hostile = {
      'set-cookie': 'a=b',
      'access-control-allow-origin': '*',
      'clear-site-data': '"*"',
      refresh: '0; url=//a.test',
      link: '</a>',
    }
    pod.handler = (_, response) => response.writeHead(200, { 'content-type': type, ...hostile }).end('<script>')
    const { headers } = await call('/api/fs/read/page')
    expect(headers).toMatchObject({
      'content-type': 'application/octet-stream',
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    })
    expect(Object.keys(hostile).filter((name) => name in headers)).toEqual([])
  },
)

test.each([
  ['/session/2?a=b', 302, `${MOUNT}/session/2?a=b`],
  ['/../../logout/', 302, `${MOUNT}/logout/`],
  ['https://other.test/', 503, undefined],
  ['//other.test/', 503, undefined],
  ['/\\other.test/', 503, undefined],
])("a pod's redirect to %s stays in the mount or fails", async (location, status, expected) => {
  const { call, pod } = await startFakeSite()
  pod.handler = (_, response) => response.writeHead(302, { location }).end()
  const reply = await call('/session/1')
  expect([reply.status, reply.headers.location]).toEqual([status, expected])
})

test.each([
  ['drops the connection', (request) => request.socket.destroy()],
  [
    'refuses our credential',
    (_, response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end('/data/secret'),
  ],
  ['never answers', () => {}],
])('a pod that %s gives a plain 503, and the request is not sent again', async (_, handler) => {
  const { call, pod } = await startFakeSite({ requestTimeoutMs: 200 })
  pod.handler = handler
  const reply = await call('/session', { json: {} })
  expect([reply.status, reply.text]).toEqual([503, 'The agent is unavailable. Try again shortly.\n'])
  expect(pod.requests).toHaveLength(1)
})

test('a reply that breaks off is cut, not ended', async () => {
  const { call, pod } = await startFakeSite()
  pod.handler = (_, response) => response.writeHead(200, JSON_TYPE).write('[1,', () => response.destroy())
  await expect(call('/session')).rejects.toThrow(/aborted|hang up/)
})

test("a provider's login callback outlasts the timeout", async () => {
  const { call, pod } = await startFakeSite({ requestTimeoutMs: 200 })
  pod.handler = (_, response) => void setTimeout(2500).then(() => response.writeHead(200, JSON_TYPE).end('true'))
  const replies = await Promise.all(
    ['callback', 'authorize'].map((step) => call(`/provider/openai/oauth/${step}`, { json: {} })),
  )
  expect(replies.map(({ status }) => status)).toEqual([200, 503])
})

test('a download waits for a client that does not read, and ends when the client leaves', async () => {
  const { port, pod } = await startFakeSite()
  const written = new Promise(
    (resolve) => (pod.handler = (_, response) => resolve(writeUntilBlocked(response.writeHead(200)))),
  )
  const { outgoing, response } = begin(port, `${MOUNT}/session`, { headers: ADMIN })
  outgoing.end()
  ;(await response).on('error', () => {})
  expect(await written).toBeLessThan(64)
  outgoing.destroy()
  await expect.poll(() => pod.requests[0].socket.destroyed).toBe(true)
})

test('a client that stays and never reads is cut off in the end', async () => {
  const { port, pod } = await startFakeSite({ requestTimeoutMs: 200 })
  pod.handler = (_, response) => writeUntilBlocked(response.writeHead(200))
  const { outgoing, response } = begin(port, `${MOUNT}/session`, { headers: ADMIN })
  outgoing.end()
  const stalled = await response
  await expect.poll(() => pod.requests[0].socket.destroyed).toBe(true)
  await expect(stalled.toArray()).rejects.toThrow('aborted')
})

test('an upload waits for a pod that does not read, and then arrives whole', async () => {
  const { port, pod } = await startFakeSite()
  const arrived = new Promise((resolve) => (pod.handler = (...exchange) => resolve(exchange)))
  const { outgoing, response } = begin(port, `${MOUNT}/session`, { method: 'POST', headers: ADMIN })
  const megabytes = await writeUntilBlocked(outgoing)
  expect(megabytes).toBeLessThan(64)
  outgoing.end()
  const [request, reply] = await arrived
  reply.end(String((await text(request)).length))
  expect(Number(await text(await response))).toBe(megabytes << 20)
})

test('a request waits for an agent that is starting, and nothing is sent until OpenCode serves', async () => {
  const { call, change, pod, supervisor } = await startFakeSite({ agent: undefined, state: 'Starting' })
  supervisor.says['x-agent-health'] = 'Starting'
  const reply = call('/session', { json: {} })
  await setTimeout(100)
  change({ state: 'Starting' })
  await expect.poll(() => supervisor.requests.length).toBeGreaterThan(2)
  expect(pod.requests).toEqual([])
  supervisor.says['x-agent-health'] = 'Ready'
  expect((await reply).status).toBe(200)
})

test("nothing is sent to another pod that has got the agent's address", async () => {
  const { call, change, pod, supervisor } = await startFakeSite()
  supervisor.says['x-agent-pod'] = 'another'
  const reply = call('/session', { json: {} })
  await expect.poll(() => supervisor.requests.length).toBeGreaterThan(2)
  change({ agent: undefined, state: 'Waiting' })
  expect((await reply).status).toBe(503)
  expect(pod.requests).toEqual([])
})

test('the UI comes from the gateway, compressed, also while there is no agent', async () => {
  const { call } = await startFakeSite({ agent: undefined, state: 'Suspended' })
  expect((await call('/session')).status).toBe(503)
  for (const path of ['', '/', '/new-session?draftId=1', '/server/abc/session/ses_1'])
    expect((await call(path)).text).toBe('app')
  expect((await call('/assets/missing.js')).status).toBe(404)
  const encoding = async (accepted) =>
    (await call('/assets/a.js', { headers: { 'accept-encoding': accepted } })).headers['content-encoding']
  expect([await encoding('gzip, br'), await encoding('gzip, br;q=0')]).toEqual(['br', 'gzip'])
  const plain = await call('/assets/a.js')
  expect(plain.text).toBe(SCRIPT)
  expect((await call('/assets/a.js', { headers: { 'if-none-match': plain.headers.etag } })).status).toBe(304)
})

test.each(['/global/upgrade', '/global/upgrade/', '/Global//%75pgrade'])(
  'OpenCode cannot be told to upgrade itself at %s',
  async (path) => {
    const { call, pod } = await startFakeSite()
    expect((await call(path, { json: {} })).status).toBe(403)
    expect(pod.requests).toEqual([])
  },
)

test('a request that meets a pod that is leaving is sent only to its successor, which it wakes', async () => {
  const site = await startFakeSite()
  const { agent } = site.directory.sites.get(HOST)
  site.supervisor.says['x-agent-health'] = 'Leaving'
  const reply = site.call('/session', { json: {} })
  await expect.poll(() => site.supervisor.requests.length).toBeGreaterThan(0)
  await new Promise((resolve) => {
    site.directory.wake = async () => resolve()
    site.change({ agent: undefined, state: 'Sleeping', isAsleep: true })
  })
  site.supervisor.says['x-agent-health'] = 'Ready'
  site.change({ agent: { ...agent, authorization: 'Basic next' } })
  expect([(await reply).status, site.pod.requests.map(({ headers }) => headers.authorization)]).toEqual([
    200,
    ['Basic next'],
  ])
})

test('past the limit of held requests, the next is refused at once', async () => {
  const site = await startFakeSite({ agent: undefined, state: 'Starting' })
  const replies = Array.from({ length: MAX_HELD + 1 }, () => site.call('/session'))
  expect((await Promise.race(replies)).status).toBe(503)
  site.change({})
  expect((await Promise.all(replies)).filter(({ status }) => status === 200)).toHaveLength(MAX_HELD)
})
