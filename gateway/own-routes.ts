// The routes that the gateway answers itself. Forwarded requests skip Fastify, whose router and body parsers would
// reject some that must pass untouched.
import type { IncomingMessage, ServerResponse } from 'node:http'
import fastify, { type FastifyError } from 'fastify'
import { addBrowserRoutes } from './browsers/routes.ts'
import { unexpected } from './http-server.ts'
import type { Admission, AdmissionOf } from './own-requests.ts'
import { addPageRoutes } from './page-routes.ts'
import type { Parts } from './parts.ts'
import { failure, refuse } from './replies.ts'

const MAX_BODY_BYTES = 1024 * 1024
const TOO_LARGE = failure(413, "The request's body is over 1 MiB.")

/** Without an admission, no route runs. Resolves once the reply has ended. */
type ServeOwnRoute = (request: IncomingMessage, response: ServerResponse, admission?: Admission) => Promise<void>

export async function ownRoutes(parts: Parts): Promise<ServeOwnRoute> {
  const admissions = new WeakMap<IncomingMessage, Admission | undefined>()
  const admissionOf: AdmissionOf = ({ raw }) => {
    const admission = admissions.get(raw)
    if (!admission) throw new Error('A route ran without an access check.')
    return admission
  }
  const app = fastify({ bodyLimit: MAX_BODY_BYTES })
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body))
  app.setErrorHandler((error: FastifyError, _, reply) =>
    refuse(reply.hijack().raw, error.statusCode === TOO_LARGE.status ? TOO_LARGE : unexpected(error, parts.log)),
  )
  addPageRoutes(app, parts.files, admissionOf)
  addBrowserRoutes(app, parts, admissionOf)
  await app.ready()
  return async (request, response, admission) => {
    admissions.set(request, admission)
    // Like the stock plugin, the routes take JSON under any label, or none.
    delete request.headers['content-type']
    app.routing(request, response)
    if (!response.closed) await new Promise((resolve) => response.once('close', resolve))
  }
}
