// Why a task has to stop, whatever its session is doing.
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import type { AgentTask } from '../../crds/agent-task.ts'
import { limitMs } from '../../lib/time.ts'
import { limitReached, type Ledger } from './ledger.ts'
import type { Usage } from './sessions.ts'
import { verdict, type Verdict } from './verdicts.ts'

export const CANCELLED = verdict('Cancelled', 'It was cancelled.')

export function stopReason(
  { spec, status }: AgentTask,
  usage: Partial<Usage>,
  runtime: AgentRuntime | undefined,
  ledger: Ledger | undefined,
): Verdict | undefined {
  if (spec.cancel) return CANCELLED
  if (Date.now() - Date.parse(status?.startTime ?? '') > limitMs(spec.timeout)) {
    const how = status?.phase === 'NeedsInput' ? 'Nobody answered the agent' : 'It was not done'
    return verdict('TimedOut', `${how} within its timeout of ${spec.timeout}.`)
  }
  const { perTask, perDay } = runtime?.spec.budget ?? {}
  const own = limitReached(usage, spec.budget) ?? limitReached(usage, perTask)
  if (own) return verdict('BudgetExceeded', `It was stopped at its budget of ${own}.`)
  const daily = ledger && limitReached(ledger, perDay)
  return daily
    ? verdict('DailyBudgetExceeded', `It was stopped, as the runtime's tasks have used their daily budget of ${daily}.`)
    : undefined
}

/** Why no task can start, if none can. */
export function obstacleToTasks(
  name: string,
  runtime: AgentRuntime | undefined,
  ledger: Ledger | undefined,
): Verdict | undefined {
  if (!runtime)
    return verdict(
      'RuntimeNotFound',
      `There is no AgentRuntime "${name}" in this namespace. The task starts once there is.`,
    )
  const daily = ledger && limitReached(ledger, runtime.spec.budget?.perDay)
  if (daily)
    return verdict(
      'DailyBudgetSpent',
      `The runtime's tasks have used their daily budget of ${daily}. It starts after midnight UTC, or once spec.budget.perDay is raised.`,
    )
  if (runtime.spec.suspend)
    return verdict('RuntimeNotReady', 'The agent is suspended. The task starts once it is resumed.')
  if (runtime.status?.state === 'Waiting')
    return verdict(
      'RuntimeNotReady',
      "The agent cannot start, and its runtime's Ready condition says why. The task starts once it can.",
    )
  return undefined
}
