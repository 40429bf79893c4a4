import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { WorkQueue } from './work-queue.ts'

beforeEach(() => void vi.useFakeTimers({ now: 0 }))
afterEach(() => void vi.useRealTimers())

function queueOf(concurrency, work) {
  const runs = []
  const queue = new WorkQueue({
    concurrency,
    onError: () => {},
    work: (key) => (runs.push(`${key}@${Date.now()}`), work(runs.length)),
  })
  return { queue, runs }
}
const slowly = () => new Promise((resolve) => setTimeout(resolve, 100))

test('additions merge, a key never overlaps itself, and order and concurrency hold', async () => {
  const { queue, runs } = queueOf(2, slowly)
  for (const key of 'aaabcbca') queue.add(key)
  await vi.runAllTimersAsync()
  expect(runs).toEqual(['a@0', 'b@0', 'a@100', 'c@100', 'b@200'])
})

test('failures back off up to a minute, and a success starts over', async () => {
  const { queue, runs } = queueOf(1, async (run) =>
    run === 12 ? 5 : run === 14 ? undefined : Promise.reject(new Error()),
  )
  queue.add('a')
  await vi.runAllTimersAsync()
  const times = runs.map((run) => Number(run.slice(2)))
  const gaps = times.slice(1).map((time, index) => time - times[index])
  expect(gaps).toEqual([250, 500, 1000, 2000, 4000, 8000, 16_000, 32_000, 60_000, 60_000, 60_000, 5, 250])
})

test('an addition cuts a wait short and replaces it', async () => {
  const { queue, runs } = queueOf(1, async (run) => (run === 1 ? 1000 : undefined))
  queue.add('a')
  await vi.advanceTimersByTimeAsync(10)
  queue.add('a')
  await vi.runAllTimersAsync()
  expect(runs).toEqual(['a@0', 'a@10'])
})

test('stopping waits for running work and drops the rest', async () => {
  const { queue, runs } = queueOf(1, () => slowly().then(() => 1))
  queue.add('a')
  queue.add('b')
  const stopped = queue.stop().then(() => Date.now())
  await vi.runAllTimersAsync()
  expect([await stopped, runs]).toEqual([100, ['a@0']])
})
