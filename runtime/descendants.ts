// OpenCode's tools and terminals run in sessions of their own and outlive it, so neither its process group nor
// its process tree finds them afterwards. Their environment does.
import { readdir, readFile } from 'node:fs/promises'
import { setTimeout } from 'node:timers/promises'

export const RUN_VARIABLE = 'ARCHIVEBOX_AGENT_RUN'
const GRACE_MS = 3000

async function descendants(run: string): Promise<number[]> {
  const pids = (await readdir('/proc')).map(Number).filter(Number.isInteger)
  // A process may end at any moment, and another user's environment cannot be read.
  const environments = await Promise.all(pids.map((pid) => readFile(`/proc/${pid}/environ`).catch(() => undefined)))
  return pids.filter((_, index) => environments[index]?.includes(`${RUN_VARIABLE}=${run}`))
}

function signal(pids: number[], name: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, name)
    } catch {
      // It has already ended.
    }
  }
}

/** Ends OpenCode and everything that it started: politely, then by force. */
export async function stopDescendants(run: string): Promise<void> {
  const deadline = performance.now() + GRACE_MS
  let left = await descendants(run)
  // An interactive shell ignores SIGTERM, and a stopped process handles nothing until it is continued.
  for (const name of ['SIGTERM', 'SIGHUP', 'SIGCONT'] as const) signal(left, name)
  while (left.length > 0) {
    if (performance.now() > deadline) signal(left, 'SIGKILL')
    await setTimeout(25)
    left = await descendants(run)
  }
}
