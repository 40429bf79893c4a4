// An agent decides how its bytes are cut up, and each piece that waits costs far more memory than its length.
import { setImmediate, setTimeout } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { expect, onTestFinished, test, vi } from 'vitest'
import { MOUNT } from '../../lib/routes.ts'
import { ADMIN, startFakeSite } from '../../tests/support/fake-site.ts'
import { begin } from '../../tests/support/http.ts'

vi.setConfig({ testTimeout: 120_000 })
setFlagsFromString('--expose-gc')
const collectGarbage = runInNewContext('gc')
const MB = 1 << 20

function memoryInUse() {
  collectGarbage()
  collectGarbage()
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return heapUsed + arrayBuffers
}

/** One piece for each turn of the event loop, so that the gateway reads each by itself. */
async function megabytesKeptOf(piece, upstream) {
  const before = memoryInUse()
  for (let sent = 0; sent < 100_000; sent++) await setImmediate(upstream.write(piece))
  return (memoryInUse() - before) / MB
}

/** The agent's end of a stream whose client takes the head of its reply, and nothing more. */
async function stalledStream() {
  const site = await startFakeSite()
  const upstream = new Promise((resolve) => (site.pod.handler = (_, response) => resolve(response)))
  const { outgoing, response } = begin(site.port, `${MOUNT}/event`, { headers: ADMIN })
  outgoing.end()
  onTestFinished(() => outgoing.destroy())
  await response.then((client) => client.on('error', () => {}))
  return (await upstream).writeHead(200, { 'content-type': 'text/event-stream' })
}

test('an event that comes a byte at a time takes little more than its length', async () => {
  const upstream = await stalledStream()
  expect(await megabytesKeptOf('x', upstream)).toBeLessThan(8)
})

test('tiny events do not pile up for a client that has stalled', async () => {
  const upstream = await stalledStream()
  await new Promise((resolve) => upstream.write(`data: ${'x'.repeat(16 * MB)}\n\n`, resolve))
  await setTimeout(500)
  expect(await megabytesKeptOf(':\n\n', upstream)).toBeLessThan(8)
})
