// The task routes that take an API key. They never look at a cookie, so they need no defence against other sites.
import type { IncomingHttpHeaders } from 'node:http'
import type { FastifyInstance, FastifyRequest } from 'fastify'
import { readJson } from '../../lib/bounded-json.ts'
import { sha256 } from '../../lib/credentials.ts'
import { messageOf } from '../../lib/log.ts'
import { TASKS_ADMIN, TASKS_API } from '../../lib/routes.ts'
import { MAX_RECORD_BYTES, snapshotDataOf, snapshotRecord } from '../../lib/snapshots.ts'
import { askArchiveBox, userIn } from '../access/ask-archivebox.ts'
import { KeyAccess, keyHeader, type KeyVerdict } from '../access/key-access.ts'
import type { Site } from '../directory.ts'
import { jsonBody } from '../own-requests.ts'
import type { Parts } from '../parts.ts'
import { failure, jsonReply, respond, TOO_MANY_CHECKS, type OwnReply } from '../replies.ts'
import { submissionIn } from './submission.ts'
import { NO_SUCH_TASK, NOT_STORED, queueFull, SUSPENDED } from './task-replies.ts'
import { viewOf } from './task-view.ts'

const KEY = /^[\x21-\x7e]{1,512}$/
const MAX_IDEMPOTENCY_KEY = 255

const KEY_REFUSALS: Record<Exclude<KeyVerdict, 'granted'>, OwnReply> = {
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

const CORS = {
  'access-control-allow-origin': '*',
  'access-control-allow-methods': 'GET, POST, DELETE, OPTIONS',
  'access-control-allow-headers': 'Authorization, X-ArchiveBox-API-Key, Content-Type, X-CSRFToken, Idempotency-Key',
  'access-control-expose-headers': 'Location, Retry-After',
  'access-control-max-age': '600',
}

const keyIn = (headers: IncomingHttpHeaders): string =>
  String(headers['x-archivebox-api-key'] ?? '').trim() ||
  (/^bearer\s+(.*)$/i.exec(headers.authorization ?? '')?.[1]?.trim() ?? '')

type Request = FastifyRequest<{ Params: { id?: string } }>

export function addIntake(
  app: FastifyInstance,
  { tasks, network, log, countDecision }: Parts,
  siteOf: (request: FastifyRequest) => Site,
): void {
  const keys = new KeyAccess(network)

  async function submit(request: Request, site: Site, key: string, root: string): Promise<OwnReply> {
    if (site.suspended) return SUSPENDED
    const submission = submissionIn(jsonBody(request))
    if ('status' in submission) return submission
    const once = request.headers['idempotency-key']
      ?.toString()
      .trim()
      .replace(/^"(.*)"$/, '$1')
    if (once !== undefined && (once === '' || once.length > MAX_IDEMPOTENCY_KEY))
      return failure(400, `Idempotency-Key must have 1 to ${MAX_IDEMPOTENCY_KEY} characters.`)

    const path = `/api/v1/core/snapshot/${submission.snapshot}?with_archiveresults=false`
    const reply = await askArchiveBox(network, site, 'api', { method: 'GET', path, headers: keyHeader(key) }).catch(
      () => undefined,
    )
    if (reply?.statusCode !== 200) {
      await reply?.body.dump()
      if (reply?.statusCode === 404)
        return failure(
          404,
          'ArchiveBox has no such snapshot. If it is only just being submitted, try again in a moment.',
        )
      return KEY_REFUSALS[reply?.statusCode === 401 ? 'anonymous' : reply?.statusCode === 403 ? 'forbidden' : 'unknown']
    }
    const snapshotData = snapshotDataOf(snapshotRecord.parse(await readJson(reply, MAX_RECORD_BYTES)))
    const user = userIn(reply)
    const token = once && sha256(`${user}\n${once}`).slice(0, 24)
    const task = await tasks.add(site, { token, source: 'intake', user, spec: { ...submission, snapshotData } })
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

  async function answer(request: Request, root: string): Promise<OwnReply> {
    const { method, headers, params } = request
    if (method === 'OPTIONS' && headers['access-control-request-method']) return { status: 204, text: '' }
    const allowed = params.id ? ['GET', 'DELETE'] : ['POST']
    if (!allowed.includes(method))
      return failure(405, `Use ${allowed.join(' or ')} here.`, { allow: allowed.join(', ') })
    const site = siteOf(request)
    const key = keyIn(headers)
    const verdict = KEY.test(key) ? await keys.check(site, key) : 'anonymous'
    countDecision(verdict)
    // A task can still be followed and cancelled while the agent is switched off.
    if (verdict !== 'granted' && !(verdict === 'disabled' && params.id)) return KEY_REFUSALS[verdict]
    if (!params.id) return submit(request, site, key, root)
    const task = await tasks.get(site, params.id)
    if (!task) return NO_SUCH_TASK
    return method === 'GET'
      ? jsonReply(200, viewOf(task, site))
      : jsonReply(202, viewOf(await tasks.cancel(task), site))
  }

  for (const root of [TASKS_API, TASKS_ADMIN]) {
    for (const url of [root, `${root}/:id`, `${root}/:id/`]) {
      app.all<{ Params: Request['params'] }>(url, async (request, reply) => {
        const result = await answer(request, root).catch((error: unknown) => {
          log.error(
            { requestId: request.id, runtime: siteOf(request).name, cause: messageOf(error) },
            'a task request failed',
          )
          return NOT_STORED
        })
        respond(reply.hijack().raw, { ...result, headers: { ...result.headers, ...(request.headers.origin && CORS) } })
      })
    }
  }
}
