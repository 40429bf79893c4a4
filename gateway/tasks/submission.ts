// A task's body, read as the stock plugin reads it.
import { compactUuid } from '../../lib/uuid.ts'
import { failure, type OwnReply } from '../replies.ts'

const MAX_CODE_POINTS = 8000
/** What Python's `strip` takes for space. */
// eslint-disable-next-line no-control-regex
const NOT_SPACE = /[^\t-\r\x1c-\x20\x85\p{Z}]/u

export interface Submission {
  snapshot: string
  prompt: string
}

function strip(text: string): string {
  const start = text.search(NOT_SPACE)
  let end = text.length
  while (start >= 0 && !NOT_SPACE.test(text.charAt(end - 1))) end--
  return start < 0 ? '' : text.slice(start, end)
}

export function submissionIn(body: unknown): Submission | OwnReply {
  if (typeof body !== 'object' || body === null || Array.isArray(body))
    return failure(400, 'Send a JSON object with "snapshot_id" and "task".')
  const { task, snapshot_id } = body as Record<string, unknown>
  const prompt = typeof task === 'string' ? strip(task).toWellFormed() : ''
  if (!prompt.trim()) return failure(400, '"task" must be text that says what to do.')
  if (prompt.length > 2 * MAX_CODE_POINTS || Array.from(prompt).length > MAX_CODE_POINTS)
    return failure(400, `The task is longer than ${MAX_CODE_POINTS} characters. Shorten it.`)
  const snapshot = typeof snapshot_id === 'string' ? compactUuid(snapshot_id) : undefined
  return snapshot ? { snapshot, prompt } : failure(400, '"snapshot_id" must be the UUID of a snapshot.')
}
