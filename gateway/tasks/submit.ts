import type { FastifyReply } from 'fastify'
import { sha256 } from '../../lib/credentials.ts'
import type { Site } from '../directory.ts'
import { jsonBody } from '../own-requests.ts'
import type { Parts } from '../parts.ts'
import { failure, jsonReply, type OwnReply } from '../replies.ts'
import { timed } from './server-timing.ts'
import { subjectOf } from './subject.ts'
import { submissionIn } from './submission.ts'
import { queueFull, SUSPENDED } from './task-replies.ts'
import { viewOf } from './task-view.ts'

const MAX_IDEMPOTENCY_KEY = 255

interface Submitter {
  site: Site
  /** It has passed its check. */
  key: string
  /** The path below which the task can be followed. */
  root: string
}

export async function submit(
  { request, raw }: FastifyReply,
  { site, key, root }: Submitter,
  { tasks, network, log }: Parts,
): Promise<OwnReply> {
  if (site.suspended) return SUSPENDED
  const submission = submissionIn(jsonBody(request))
  if ('status' in submission) return submission
  const once = request.headers['idempotency-key']
    ?.toString()
    .trim()
    .replace(/^"(.*)"$/, '$1')
  if (once !== undefined && (once === '' || once.length > MAX_IDEMPOTENCY_KEY))
    return failure(400, `Idempotency-Key must have 1 to ${MAX_IDEMPOTENCY_KEY} characters.`)

  const subject = await timed(raw, 'snapshot', () => subjectOf(network, site, submission.snapshot, key))
  if ('status' in subject) return subject
  const { snapshotData, user } = subject
  const token = once && sha256(`${user}\n${once}`).slice(0, 24)
  const spec = { ...submission, snapshotData }
  const task = await timed(raw, 'store', () => tasks.add(site, { token, source: 'intake', user, spec }))
  if (task === 'queue full') return queueFull(site)
  if (task.spec.prompt !== submission.prompt || task.spec.snapshot !== submission.snapshot)
    return failure(422, 'This Idempotency-Key has been used for another task. Send a new one.')
  const { id, session_id, snapshot_id, session_url } = viewOf(task, site)
  log.info(
    { audit: 'task submitted', requestId: request.id, runtime: site.name, user, task: id },
    'a task was submitted',
  )
  return jsonReply(201, { session_id, snapshot_id, session_url }, { location: `${root}/${id}` })
}
