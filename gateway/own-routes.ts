// The routes that the gateway answers itself. Forwarded requests skip Fastify, whose router and body parsers would
// reject some that must pass untouched.
import type { IncomingMessage, ServerResponse } from 'node:http'
import fastify from 'fastify'
import { unexpected } from './http-server.ts'
import { addPageRoutes, type Admission } from './page-routes.ts'
import type { Parts } from './parts.ts'
import { refuse } from './replies.ts'

/** Without an admission, no page route runs. Resolves to the route's class once the reply has ended. */
type ServeOwnRoute = (request: IncomingMessage, response: ServerResponse, admission?: Admission) => Promise<string>

export async function ownRoutes({ files, log }: Parts): Promise<ServeOwnRoute> {
  const admissions = new WeakMap<IncomingMessage, Admission | undefined>()
  const app = fastify()
  app.setErrorHandler((error, _, reply) => refuse(reply.hijack().raw, unexpected(error, log)))
  addPageRoutes(app, files, ({ raw }) => {
    const admission = admissions.get(raw)
    if (!admission) throw new Error('A page route ran without an access check.')
    return admission
  })
  await app.ready()
  return async (request, response, admission) => {
    admissions.set(request, admission)
    app.routing(request, response)
    if (!response.closed) await new Promise((resolve) => response.once('close', resolve))
    return 'page'
  }
}
