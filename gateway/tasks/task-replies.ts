import type { KeyVerdict } from '../access/key-access.ts'
import type { Collection } from '../directory.ts'
import { failure, TOO_MANY_CHECKS, type OwnReply } from '../replies.ts'

export const KEY_REFUSALS: Record<Exclude<KeyVerdict, 'granted'>, OwnReply> = {
  anonymous: failure(
    401,
    "Send a superuser's API key, in Authorization: Bearer or X-ArchiveBox-API-Key. This one is missing, wrong or expired.",
  ),
  forbidden: failure(403, "The agent takes tasks only from active superusers. Use such a user's API key."),
  disabled: failure(409, 'The agent is switched off in this ArchiveBox. Ask its administrator to switch it on.'),
  limited: failure(TOO_MANY_CHECKS.status, TOO_MANY_CHECKS.text, TOO_MANY_CHECKS.headers),
  unknown: failure(503, 'ArchiveBox is not answering, so the task was not taken. Try again shortly.', {
    'retry-after': '5',
  }),
}

export const NO_SUCH_SNAPSHOT = failure(
  404,
  'ArchiveBox has no such snapshot. If it is only just being submitted, try again in a moment.',
)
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
