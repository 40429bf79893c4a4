import { once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { runOnNode } from '../../testbed/node.ts'
import { MAX_STREAMS } from '../../gateway/access/open-exchanges.ts'
import { admin, bed, kubectl, library } from '../cluster/bed.ts'
import { onNode, podsOf } from '../cluster/faults.ts'

let user, address

async function usage() {
  const text = await onNode(bed, 'curl', '-s', `http://${address}:9090/metrics`)
  const read = (name) => Number(new RegExp(`^${name} (.*)`, 'm').exec(text)[1])
  const megabytes = (name) => Math.round(read(name) / 2 ** 20)
  return {
    sockets: read('process_open_fds'),
    resident: megabytes('process_resident_memory_bytes'),
    heap: megabytes('nodejs_heap_size_used_bytes'),
    streams: read('archivebox_agent_open_exchanges{kind="events"}'),
  }
}

const crowd = (mode, count) =>
  runOnNode(bed, [process.execPath, 'tests/soak/crowd.ts', mode, count, address, JSON.stringify(user.headers())])

beforeAll(async () => {
  user = await admin(library)
  address = (await podsOf(kubectl, 'gateway')).find(({ metadata }) => !metadata.deletionTimestamp).status.podIP
  await library.exec('sh', '-c', 'head -c 300000 /dev/zero >/data/opencode/crowd.bin')
})

test(
  'after 50,000 clients that stall, never read or vanish, sockets and memory are back where they began',
  { timeout: 600_000 },
  async () => {
    await crowd('churn', '500')
    await setTimeout(15_000)
    const before = await usage()
    await crowd('churn', '50000')
    const isBack = ({ sockets, resident, heap, streams }) =>
      sockets <= before.sockets + 5 &&
      resident < before.resident + 25 &&
      heap < before.heap + 15 &&
      streams === before.streams
    // V8 gives its pages back only after a few idle minutes.
    await expect.poll(usage, { timeout: 400_000, interval: 2000 }).toSatisfy(isBack)
    console.log(JSON.stringify({ before, after: await usage() }))
    expect((await user.api('/session/status')).status).toBe(200)
  },
)

test('clients that send half a head and stay are cut off', async () => {
  expect((await crowd('silent', '500')).stdout).toBe('done')
})

/** Opens this many more, and gives the replica's usage once it has settled. */
async function addIdleStreams(count) {
  const clients = crowd('idle', String(count))
  await Promise.race([once(clients.stdout, 'data'), clients])
  await setTimeout(35_000)
  const held = await usage()
  console.log(JSON.stringify(held))
  return held
}

/** Some machines let a process open no more than 20,000 files. */
const NEARLY_FULL = MAX_STREAMS.inAll - 500

test("one replica holds 10,000 idle event streams in under 400 MB, and a full load within the chart's 512", async () => {
  onTestFinished(() => onNode(bed, 'pkill', '-f', 'soak/crowd[.]ts idle'))
  const some = await addIdleStreams(10_000)
  const all = await addIdleStreams(NEARLY_FULL - 10_000)
  expect([some.streams, all.streams]).toEqual([10_000, NEARLY_FULL])
  expect(some.resident).toBeLessThan(400)
  expect(all.resident).toBeLessThan(480)
})
