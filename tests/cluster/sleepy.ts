// The shared collection, with an agent that sleeps after 3 s.
import { afterAll, beforeAll, expect } from 'vitest'
import { tasksIn } from '../support/tasks.ts'
import { kubectl, library, read } from './bed.ts'

export const tasks = tasksIn(kubectl, 'library')
export const change = (spec) => tasks.change('agentruntime', 'library', spec)
export const status = async () => (await read('library', 'agentruntime', 'library')).status
export const podUid = async () =>
  (await read('library', 'pods', '--selector=agent.archivebox.io/agent')).items[0]?.metadata.uid
export const asleep = () =>
  expect
    .poll(async () => [(await status()).state, await podUid()], { timeout: 60_000 })
    .toEqual(['Sleeping', undefined])

export function useSleepyAgent() {
  beforeAll(() => change({ idleTimeout: '3s' }))
  afterAll(async () => {
    await change({ idleTimeout: '0s', instructions: null, restartDeadline: null })
    await library.agentReady()
  })
}
