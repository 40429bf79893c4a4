import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import type { AgentTask } from '../../crds/agent-task.ts'

const POLL_MS = { justStarted: 150, working: 500, waiting: 2000 }
const JUST_STARTED_MS = 5000

/** The time until the next look at an agent that has work and does not answer. */
export const retryMs = (runtime: AgentRuntime | undefined): number =>
  runtime?.status?.state === 'Starting' ? POLL_MS.justStarted : POLL_MS.waiting

/** Likewise at one that answers. Short tasks end soon after they start, and a person takes a while. */
export function pollMs(started: AgentTask[], now: number): number {
  if (started.some(({ status }) => now - Date.parse(status?.startTime ?? '') < JUST_STARTED_MS))
    return POLL_MS.justStarted
  return started.length > 0 && started.every(({ status }) => status?.phase === 'NeedsInput')
    ? POLL_MS.waiting
    : POLL_MS.working
}
