// OpenCode's tools and terminals run in sessions of their own and outlive it, so neither its process group nor
// its process tree finds them afterwards. Their environment does.
import { setTimeout } from 'node:timers/promises'
import { allProcesses, readProc, signal } from '../lib/processes.ts'

export const RUN_VARIABLE = 'ARCHIVEBOX_AGENT_RUN'
const GRACE_MS = 3000

export const descendants = (run: string): number[] =>
  allProcesses().filter((pid) => readProc(pid, 'environ').includes(`${RUN_VARIABLE}=${run}`))

/** Ends OpenCode and everything that it started: politely, then by force. */
export async function stopDescendants(run: string): Promise<void> {
  const deadline = performance.now() + GRACE_MS
  // An interactive shell ignores SIGTERM, and a stopped process handles nothing until it is continued.
  for (const pid of descendants(run)) for (const name of ['SIGTERM', 'SIGHUP', 'SIGCONT'] as const) signal(pid, name)
  for (let left; (left = descendants(run)).length > 0; await setTimeout(25)) {
    if (performance.now() > deadline) for (const pid of left) signal(pid, 'SIGKILL')
  }
}
