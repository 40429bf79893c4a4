import { once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import { execa } from 'execa'
import { beforeAll, expect, test } from 'vitest'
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
  execa(bed.onNode[0], [
    ...bed.onNode.slice(1),
    process.execPath,
    'tests/soak/crowd.ts',
    mode,
    count,
    address,
    JSON.stringify(user.headers()),
  ])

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
    const isBack = ({ sockets, heap, streams }) =>
      sockets <= before.sockets + 5 && heap < before.heap + 15 && streams === before.streams
    await expect.poll(usage, { timeout: 150_000, interval: 2000 }).toSatisfy(isBack)
    console.log(JSON.stringify({ before, after: await usage() }))
    expect((await user.api('/session/status')).status).toBe(200)
  },
)

test('one replica holds 10,000 idle event streams in under 400 MB', async () => {
  const clients = crowd('idle', '10000')
  clients.catch(() => {})
  try {
    await once(clients.stdout, 'data')
    await setTimeout(35_000)
    const held = await usage()
    console.log(JSON.stringify(held))
    expect(held.streams).toBeGreaterThanOrEqual(10_000)
    expect(held.resident).toBeLessThan(400)
  } finally {
    await onNode(bed, 'pkill', '-f', 'soak/crowd[.]ts idle')
  }
})
