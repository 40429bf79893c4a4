import type { Collection } from '../directory.ts'
import { failure, type OwnReply } from '../replies.ts'

export const NO_SUCH_TASK = failure(404, 'This collection has no such task. It may have expired; its session stays.')
export const SUSPENDED = failure(409, 'The agent is suspended. A cluster administrator can resume it.')
export const NOT_STORED = failure(
  503,
  "The cluster's API did not confirm that. Try again; with an Idempotency-Key, no task is made twice.",
  { 'retry-after': '5' },
)

export const queueFull = ({ maxQueuedTasks }: Collection): OwnReply =>
  failure(
    429,
    `${maxQueuedTasks} tasks are waiting already, which is this collection's limit. Try again when some have run.`,
    { 'retry-after': '30' },
  )
