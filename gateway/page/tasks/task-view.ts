import type { Phase } from '../../../crds/agent-task.ts'

/** A task, as the API and the page get it. */
export interface TaskView {
  id: string
  phase: Phase
  reason: string
  message: string
  cancel_requested: boolean
  task: string
  snapshot_id: string | null
  snapshot_title: string | null
  requested_by: string | null
  created_at: string
  started_at: string | null
  finished_at: string | null
  session_id: string
  session_url: string
  has_session: boolean
  result: string | null
  tokens: number
  cost: number
}

export interface TaskList {
  counts: Partial<Record<Phase, number>>
  /** Those that need a person, those that run, the head of the queue, and the latest to finish. Their texts are cut short. */
  tasks: TaskView[]
  /** What tasks have used today. */
  today: { tokens: number; cost: number }
}

export interface SessionTask {
  task: TaskView | null
  /** How many tasks are before it in the queue. */
  ahead: number
}
