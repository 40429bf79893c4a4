import { expect, test, vi } from 'vitest'
import { MOUNT } from '../../lib/routes.ts'
import { ADMIN, startFakeSite } from '../../tests/support/fake-site.ts'
import { begin, openEvents } from '../../tests/support/http.ts'
import { MAX_STREAMS } from '../access/open-exchanges.ts'

const STREAM = { 'content-type': 'text/event-stream' }
const FAILED = { event: 'error', data: '{"error":"The agent is unavailable."}' }

async function openStream(site, path = '/global/event') {
  const upstream = new Promise((resolve) => (site.pod.handler = (_, response) => resolve(response)))
  return { stream: await openEvents(site.port, MOUNT + path, ADMIN), upstream: await upstream }
}

test.each(['/event', '/global/event'])(
  '%s opens before the agent answers, and passes each event on at once',
  async (path) => {
    const { stream, upstream } = await openStream(await startFakeSite(), path)
    expect(stream.headers).toMatchObject({ ...STREAM, 'cache-control': 'no-store', 'x-accel-buffering': 'no' })
    upstream.writeHead(200, STREAM).write('data: 1\n\n')
    await expect.poll(() => stream.events).toEqual([{ data: '1' }])
    upstream.end('data: 2\n\n')
    await expect.poll(() => stream.events).toEqual([{ data: '1' }, { data: '2' }])
  },
)

test.each([
  ['is refused', (upstream) => upstream.writeHead(500).end('/data/secret')],
  ['is not a stream', (upstream) => upstream.writeHead(200, { 'content-type': 'text/html' }).end('data: x\n\n')],
  ['never ends its event', (upstream) => upstream.writeHead(200, STREAM).write(Buffer.alloc(65 << 20, 'x'))],
])('a stream that %s sends one error event and closes', async (_, fail) => {
  const { stream, upstream } = await openStream(await startFakeSite())
  fail(upstream)
  await expect.poll(() => stream.closed).toBe(true)
  expect(stream.events).toEqual([FAILED])
})

test('a stream that may replay ends with its connection', async () => {
  const { stream, upstream } = await openStream(await startFakeSite(), '/api/session/ses_1/event')
  upstream.writeHead(200, STREAM).end('data: 1\n\n')
  await expect.poll(() => [stream.closed, stream.events]).toEqual([true, [{ data: '1' }]])
})

test('clients share one connection, outlast its loss in the middle of an event, and each get a greeting', async () => {
  const site = await startFakeSite()
  const { stream, upstream } = await openStream(site)
  upstream.writeHead(200, STREAM).write('data: hello\n\ndata: 1\n\n')
  await expect.poll(() => stream.events).toHaveLength(2)
  const late = await openEvents(site.port, `${MOUNT}/global/event`, ADMIN)
  site.pod.handler = (_, response) => response.writeHead(200, STREAM).write('data: again\n\n')
  upstream.write('data: {"half', () => upstream.destroy())
  await expect.poll(() => late.events).toEqual([{ data: 'hello' }, { data: 'again' }])
  expect([stream.events.map(({ data }) => data), site.pod.requests.length]).toEqual([['hello', '1', 'again'], 2])
})

/** A client that reads, one that does not, and a way to send both events of 1 MiB. */
async function openWithLaggard() {
  const site = await startFakeSite()
  const { stream, upstream } = await openStream(site)
  const { outgoing, response } = begin(site.port, `${MOUNT}/global/event`, { headers: ADMIN })
  outgoing.end()
  const laggard = (await response).on('error', () => {})
  upstream.writeHead(200, STREAM)
  async function send(count) {
    for (let sent = 0; sent < count; sent++) {
      upstream.write(`data: ${'x'.repeat(1 << 20)}\n\n`)
      await expect.poll(() => stream.events.pop(), { interval: 2 }).toBeDefined()
    }
  }
  return { laggard, send }
}

test('a client that falls behind over a large attachment loses nothing', async () => {
  const { laggard, send } = await openWithLaggard()
  await send(30)
  let received = 0
  laggard.on('data', ({ length }) => (received += length))
  await expect.poll(() => received, { timeout: 5000 }).toBe(30 * ((1 << 20) + 8))
})

test.each([
  ['for a minute', 30, 61_000],
  ["by its collection's whole allowance", 160, 0],
])('a client that is behind %s is cut off, and holds up no other', async (_, count, laterMs) => {
  const { laggard, send } = await openWithLaggard()
  await send(count)
  const now = performance.now.bind(performance)
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + laterMs)
  await send(1).finally(() => clock.mockRestore())
  laggard.resume()
  await expect.poll(() => laggard.destroyed).toBe(true)
})

test('past its limit of streams a login is refused, until one closes', async () => {
  const site = await startFakeSite({ agent: undefined, state: 'Sleeping' })
  const open = () => openEvents(site.port, `${MOUNT}/event`, ADMIN)
  const streams = await Promise.all(Array.from({ length: MAX_STREAMS.ofLogin }, open))
  expect((await open()).status).toBe(429)
  streams[0].close()
  await expect.poll(async () => (await open()).status).toBe(200)
})

test('a stream to an agent that is not running sends one error event and closes', async () => {
  const { port } = await startFakeSite({ agent: undefined, state: 'Waiting' })
  const stream = await openEvents(port, `${MOUNT}/event`, ADMIN)
  await expect.poll(() => stream.closed).toBe(true)
  expect([stream.status, stream.events]).toEqual([200, [FAILED]])
})

test('at shutdown a stream ends at once, and a request in flight is finished', async () => {
  const site = await startFakeSite()
  const { stream } = await openStream(site)
  const pending = new Promise((resolve) => (site.pod.handler = (_, response) => resolve(response)))
  const reply = site.call('/session')
  const upstream = await pending
  const closed = site.gateway.close()
  await expect.poll(() => stream.closed).toBe(true)
  upstream.end('done')
  expect((await reply).text).toBe('done')
  await closed
})

test("a collection's streams share one allowance of memory, which comes back when they end", async () => {
  const site = await startFakeSite()
  const start = Buffer.alloc(50 << 20, 'x')
  for (const round of ['a', 'b']) {
    const opened = []
    for (const index of [1, 2, 3]) {
      opened.push(await openStream(site, `/event?${round}=${index}`))
      const { upstream } = opened.at(-1)
      await new Promise((resolve) => upstream.writeHead(200, STREAM).on('close', resolve).write(start, resolve))
    }
    await expect.poll(() => opened.map(({ stream }) => stream.closed)).toEqual([false, false, true])
    for (const { stream } of opened) stream.close()
    await expect.poll(() => site.pod.requests.every(({ socket }) => socket.destroyed)).toBe(true)
  }
})
