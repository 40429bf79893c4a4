// The routes that the gateway answers itself. Forwarded requests skip Fastify, whose router and body parsers would
// reject some that must pass untouched.
import type { IncomingMessage, ServerResponse } from 'node:http'
import fastify, { type FastifyError, type FastifyRequest } from 'fastify'
import { addBrowserRoutes } from './browsers/routes.ts'
import type { Site } from './directory.ts'
import { unexpected } from './http-server.ts'
import type { Admission, AdmissionOf } from './own-requests.ts'
import { addPageRoutes } from './page-routes.ts'
import type { Parts } from './parts.ts'
import { failure, respond } from './replies.ts'
import { requestIdOf } from './request-id.ts'
import { addIntake } from './tasks/intake.ts'
import { addQueueRoutes } from './tasks/queue-routes.ts'

const MAX_BODY_BYTES = 1024 * 1024
const TOO_LARGE = failure(413, "The request's body is over 1 MiB.")

/** With only a site, just the routes that check an API key can run. Resolves once the reply has ended. */
type ServeOwnRoute = (
  request: IncomingMessage,
  response: ServerResponse,
  known: Admission | { site: Site },
) => Promise<void>

export async function ownRoutes(parts: Parts): Promise<ServeOwnRoute> {
  const requests = new WeakMap<IncomingMessage, Admission | { site: Site }>()
  const knownOf = ({ raw }: FastifyRequest) => {
    const known = requests.get(raw)
    if (!known) throw new Error('A route ran for no site.')
    return known
  }
  const admissionOf: AdmissionOf = (request) => {
    const known = knownOf(request)
    if (!('isAllowed' in known)) throw new Error('A route ran without an access check.')
    return known
  }
  const app = fastify({ bodyLimit: MAX_BODY_BYTES, genReqId: requestIdOf, routerOptions: { maxParamLength: 300 } })
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body))
  app.setErrorHandler((error: FastifyError, request, reply) =>
    respond(
      reply.hijack().raw,
      error.statusCode === TOO_LARGE.status ? TOO_LARGE : unexpected(error, request.raw, parts.log),
    ),
  )
  // Not as the handler for unknown routes, which would first read a stranger's body.
  app.addHook('onRequest', (request, reply, next) => {
    if (request.is404) respond(reply.hijack().raw, failure(404, 'There is no such route.'))
    else next()
  })
  addPageRoutes(app, parts.files, admissionOf)
  addBrowserRoutes(app, parts, admissionOf)
  addQueueRoutes(app, parts, admissionOf)
  addIntake(app, parts, (request) => knownOf(request).site)
  await app.ready()
  return async (request, response, known) => {
    requests.set(request, known)
    // Like the stock plugin, the routes take JSON under any label, or none.
    delete request.headers['content-type']
    app.routing(request, response)
    if (!response.closed) await new Promise((resolve) => response.once('close', resolve))
  }
}
