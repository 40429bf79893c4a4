import { taskHistory, type AgentRuntime } from '../../crds/agent-runtime.ts'
import { endOf, type AgentTask } from '../../crds/agent-task.ts'
import { limitMs } from '../../lib/time.ts'
import { SOURCE_LABEL } from '../../lib/tasks.ts'

/** Other tasks stay, or whatever applied them would apply them again, and they would run again. */
const expires = ({ metadata }: AgentTask): boolean => metadata.labels?.[SOURCE_LABEL] !== undefined

/** Of finished tasks in order of arrival, those to delete, and when the next will be due. */
export function expiredTasks(
  finished: AgentTask[],
  runtime: AgentRuntime | undefined,
  now: number,
): { expired: AgentTask[]; nextMs: number } {
  const { maxAge, maxCount } = taskHistory.parse(runtime?.spec.taskHistory ?? {})
  const newestFirst = finished
    .filter(expires)
    .sort((a, b) => endOf(a) - endOf(b))
    .reverse()
  const remainingMs = (task: AgentTask) => endOf(task) + limitMs(maxAge) - now
  const kept = newestFirst.slice(0, maxCount).filter((task) => remainingMs(task) > 0)
  const oldest = kept.at(-1)
  return { expired: newestFirst.slice(kept.length), nextMs: oldest ? remainingMs(oldest) : Infinity }
}
