// The task routes that take an API key. They never look at a cookie, so they need no defence against other sites.
import type { IncomingHttpHeaders } from 'node:http'
import type { FastifyInstance, FastifyRequest } from 'fastify'
import { sha256 } from '../../lib/credentials.ts'
import { messageOf } from '../../lib/log.ts'
import { TASKS_ADMIN, TASKS_API } from '../../lib/routes.ts'
import { KeyAccess } from '../access/key-access.ts'
import type { Site } from '../directory.ts'
import { jsonBody } from '../own-requests.ts'
import type { Parts } from '../parts.ts'
import { failure, jsonReply, respond, type OwnReply } from '../replies.ts'
import { StepTimes } from './step-times.ts'
import { subjectOf } from './subject.ts'
import { submissionIn } from './submission.ts'
import { KEY_REFUSALS, NO_SUCH_TASK, NOT_STORED, queueFull, SUSPENDED } from './task-replies.ts'
import { viewOf } from './task-view.ts'

const KEY = /^[\x21-\x7e]{1,512}$/
const MAX_IDEMPOTENCY_KEY = 255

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

  async function submit(request: Request, site: Site, key: string, root: string, steps: StepTimes): Promise<OwnReply> {
    if (site.suspended) return SUSPENDED
    const submission = submissionIn(jsonBody(request))
    if ('status' in submission) return submission
    const once = request.headers['idempotency-key']
      ?.toString()
      .trim()
      .replace(/^"(.*)"$/, '$1')
    if (once !== undefined && (once === '' || once.length > MAX_IDEMPOTENCY_KEY))
      return failure(400, `Idempotency-Key must have 1 to ${MAX_IDEMPOTENCY_KEY} characters.`)

    const subject = await steps.time('snapshot', () => subjectOf(network, site, submission.snapshot, key))
    if ('status' in subject) return subject
    const { snapshotData, user } = subject
    const token = once && sha256(`${user}\n${once}`).slice(0, 24)
    const spec = { ...submission, snapshotData }
    const task = await steps.time('store', () => tasks.add(site, { token, source: 'intake', user, spec }))
    if (task === 'queue full') return queueFull(site)
    if (task.spec.prompt !== submission.prompt || task.spec.snapshot !== submission.snapshot)
      return failure(422, 'This Idempotency-Key has been used for another task. Send a new one.')
    const { id, session_id, snapshot_id, session_url } = viewOf(task, site)
    log.info(
      { audit: 'task submitted', requestId: request.id, runtime: site.name, user, task: id },
      'a task was submitted',
    )
    return jsonReply(
      201,
      { session_id, snapshot_id, session_url },
      { location: `${root}/${id}`, 'server-timing': steps.header },
    )
  }

  async function answer(request: Request, root: string): Promise<OwnReply> {
    const { method, headers, params } = request
    if (method === 'OPTIONS' && headers['access-control-request-method']) return { status: 204, text: '' }
    const allowed = params.id ? ['GET', 'DELETE'] : ['POST']
    if (!allowed.includes(method))
      return failure(405, `Use ${allowed.join(' or ')} here.`, { allow: allowed.join(', ') })
    const site = siteOf(request)
    const key = keyIn(headers)
    const steps = new StepTimes()
    const verdict = KEY.test(key) ? await steps.time('key', () => keys.check(site, key)) : 'anonymous'
    countDecision(verdict)
    // A task can still be followed and cancelled while the agent is switched off.
    if (verdict !== 'granted' && !(verdict === 'disabled' && params.id)) return KEY_REFUSALS[verdict]
    if (!params.id) return submit(request, site, key, root, steps)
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
