import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { MOUNT } from '../../lib/routes.ts'
import { ADMIN, startFakeSite } from '../../tests/support/fake-site.ts'
import { openEvents } from '../../tests/support/http.ts'
import { wholeEvents } from './event-stream.ts'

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
    await expect.poll(() => stream.closed).toBe(true)
    expect(stream.events).toEqual([{ data: '1' }, { data: '2' }])
  },
)

test.each([
  [
    'breaks in the middle of an event',
    (upstream) => upstream.writeHead(200, STREAM).write('data: {"half', () => upstream.destroy()),
  ],
  ['is refused', (upstream) => upstream.writeHead(500).end('/data/secret')],
  ['is not a stream', (upstream) => upstream.writeHead(200, { 'content-type': 'text/html' }).end('data: x\n\n')],
  ['never ends its event', (upstream) => upstream.writeHead(200, STREAM).write(Buffer.alloc(65 << 20, 'x'))],
])('a stream that %s sends one error event and closes', async (_, fail) => {
  const { stream, upstream } = await openStream(await startFakeSite())
  fail(upstream)
  await expect.poll(() => stream.closed).toBe(true)
  expect(stream.events).toEqual([FAILED])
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

test('however a stream is cut into chunks, exactly its complete events have been passed on', () => {
  const chunks = fc.array(fc.string({ unit: fc.constantFrom('a', 'é', '\n'), minLength: 1, maxLength: 6 }))
  fc.assert(
    fc.property(chunks, (pieces) => {
      const next = wholeEvents()
      const passed = pieces.map((piece) => next(Buffer.from(piece))?.toString() ?? '').join('')
      const all = pieces.join('')
      expect(all.startsWith(passed)).toBe(true)
      expect(passed === '' || passed.endsWith('\n\n')).toBe(true)
      expect(all.slice(passed.length)).not.toContain('\n\n')
    }),
    { seed: 1, numRuns: 500 },
  )
})
