import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { isFinal, sequenceOf, type AgentTask, type TaskStatus } from '../../crds/agent-task.ts'
import { timestamp } from '../../lib/time.ts'
import { clip } from '../../lib/clip.ts'
import { requesterOf, sessionIdOf, sessionUrl } from '../../lib/tasks.ts'
import { updateConditions } from '../conditions.ts'
import { TASK_REASONS, type Verdict } from './verdicts.ts'

export function nextStatus(
  task: AgentTask,
  change: Verdict & TaskStatus,
  runtime: AgentRuntime | undefined,
): TaskStatus {
  const { reason, message } = change
  const phase = TASK_REASONS[reason]
  const final = isFinal(phase)
  const page = runtime?.status?.url
  return {
    ...task.status,
    ...change,
    phase,
    requestedBy: clip(requesterOf(task) ?? '', 256) || undefined,
    sequence: sequenceOf(task),
    sessionId: sessionIdOf(task),
    sessionUrl: page ? sessionUrl(page, task) : task.status?.sessionUrl,
    completionTime: final ? timestamp() : undefined,
    conditions: updateConditions(
      task.status?.conditions,
      [
        { type: 'Finished', status: final ? 'True' : 'False', reason, message },
        {
          type: 'Succeeded',
          status: phase === 'Succeeded' ? 'True' : final ? 'False' : 'Unknown',
          reason,
          message: '',
        },
      ],
      undefined,
    ),
  }
}
