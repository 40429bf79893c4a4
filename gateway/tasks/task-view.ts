import type { AgentTask } from '../../crds/agent-task.ts'
import { requesterOf, sessionIdOf, sessionUrl } from '../../lib/tasks.ts'
import { compactUuid } from '../../lib/uuid.ts'
import type { Site } from '../directory.ts'
import type { TaskView } from '../page/tasks/task-view.ts'

export function viewOf(task: AgentTask, site: Site): TaskView {
  const { metadata, spec, status = {} } = task
  return {
    id: metadata.name,
    phase: status.phase ?? 'Pending',
    reason: status.reason ?? 'Queued',
    message: status.message ?? '',
    cancel_requested: spec.cancel,
    task: spec.prompt,
    snapshot_id: compactUuid(spec.snapshot ?? '') ?? null,
    snapshot_title: spec.snapshotData?.title ?? spec.snapshotData?.url ?? null,
    requested_by: requesterOf(task) ?? null,
    created_at: String(metadata.creationTimestamp),
    started_at: status.startTime ?? null,
    finished_at: status.completionTime ?? null,
    session_id: sessionIdOf(task),
    session_url: sessionUrl(site.agentPage, task),
    has_session: status.deliveredId !== undefined,
    result: status.result ?? null,
    tokens: status.tokens ?? 0,
    cost: status.cost ?? 0,
  }
}
