// The task routes that take an API key. They never look at a cookie, so they need no defence against other sites.
import type { IncomingHttpHeaders } from 'node:http'
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify'
import { messageOf } from '../../lib/log.ts'
import { TASKS_ADMIN, TASKS_API } from '../../lib/routes.ts'
import { KeyAccess, type KeyVerdict } from '../access/key-access.ts'
import type { Site } from '../directory.ts'
import type { Parts } from '../parts.ts'
import { failure, jsonReply, respond, type OwnReply } from '../replies.ts'
import { timed } from './server-timing.ts'
import { submit } from './submit.ts'
import { KEY_REFUSALS, NO_SUCH_TASK, NOT_STORED } from './task-replies.ts'
import { viewOf } from './task-view.ts'

const KEY = /^[\x21-\x7e]{1,512}$/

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

interface Route {
  Params: { id?: string }
}
type Request = FastifyRequest<Route>

function send(reply: FastifyReply, own: OwnReply): void {
  respond(reply.hijack().raw, { ...own, headers: { ...own.headers, ...(reply.request.headers.origin && CORS) } })
}

/** The reply to a preflight, or to a method that the route does not have. */
function replyToMethod({ method, headers, params }: Request): OwnReply | undefined {
  if (method === 'OPTIONS' && headers['access-control-request-method']) return { status: 204, text: '' }
  const allowed = params.id ? ['GET', 'DELETE'] : ['POST']
  return allowed.includes(method)
    ? undefined
    : failure(405, `Use ${allowed.join(' or ')} here.`, { allow: allowed.join(', ') })
}

/** A task can still be followed and cancelled while the agent is switched off. */
const refusalFor = (verdict: KeyVerdict, { params }: Request): OwnReply | undefined =>
  verdict === 'granted' || (verdict === 'disabled' && params.id) ? undefined : KEY_REFUSALS[verdict]

export function addIntake(app: FastifyInstance, parts: Parts, siteOf: (request: FastifyRequest) => Site): void {
  const { tasks, network, log, countDecision } = parts
  const keys = new KeyAccess(network)

  async function checkKey(request: Request): Promise<KeyVerdict> {
    const key = keyIn(request.headers)
    return KEY.test(key) ? keys.check(siteOf(request), key) : 'anonymous'
  }

  /** Runs before the body is read, so that a stranger's is never held in memory. */
  async function onRequest(request: Request, reply: FastifyReply): Promise<void> {
    const early = replyToMethod(request)
    if (early) return send(reply, early)
    const verdict = await timed(reply.raw, 'key', () => checkKey(request))
    countDecision(verdict)
    const refusal = refusalFor(verdict, request)
    if (refusal) send(reply, refusal)
  }

  async function answer(request: Request, reply: FastifyReply, root: string): Promise<OwnReply> {
    // The body may have been slow to come, and the key revoked meanwhile.
    const refusal = refusalFor(await checkKey(request), request)
    if (refusal) return refusal
    const site = siteOf(request)
    if (!request.params.id) return submit(reply, { site, key: keyIn(request.headers), root }, parts)
    const task = await tasks.get(site, request.params.id)
    if (!task) return NO_SUCH_TASK
    return request.method === 'GET'
      ? jsonReply(200, viewOf(task, site))
      : jsonReply(202, viewOf(await tasks.cancel(task), site))
  }

  for (const root of [TASKS_API, TASKS_ADMIN]) {
    for (const url of [root, `${root}/:id`, `${root}/:id/`]) {
      app.all<Route>(url, { onRequest }, async (request, reply) => {
        const result = await answer(request, reply, root).catch((error: unknown) => {
          log.error(
            { requestId: request.id, runtime: siteOf(request).name, cause: messageOf(error) },
            'a task request failed',
          )
          return NOT_STORED
        })
        send(reply, result)
      })
    }
  }
}
