// The gateway's own routes under /admin/agent. The caller's access has been checked before any of them runs.
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify'
import { AGENT_PAGE, AGENT_ROOT, PAGE_FILES, PAGE_STATUS, SESSION_ID } from '../lib/routes.ts'
import type { AdmissionOf } from './own-requests.ts'
import type { PageStatus } from './page/status.ts'
import { NOT_FOUND, respond, type OwnReply } from './replies.ts'
import type { StaticFiles } from './static-files.ts'

const BAD_SESSION: OwnReply = {
  status: 400,
  text: 'The session in this link is not a session id, which looks like ses_0a1B2c.',
}

export function addPageRoutes(app: FastifyInstance, files: StaticFiles, admissionOf: AdmissionOf): void {
  const send = async (path: string, request: FastifyRequest, reply: FastifyReply, cookies: string[] = []) => {
    const file = files.find(path)
    reply.hijack()
    if (file) await files.send(file, request.raw, reply.raw, { 'set-cookie': cookies })
    else respond(reply.raw, NOT_FOUND)
  }

  for (const url of [AGENT_ROOT, AGENT_PAGE]) {
    app.get<{ Querystring: { session?: string | string[] } }>(url, async (request, reply) => {
      const session = String(request.query.session ?? '').trim()
      if (session && !SESSION_ID.test(session)) respond(reply.hijack().raw, BAD_SESSION)
      else await send(AGENT_PAGE, request, reply, admissionOf(request).cookies)
    })
  }

  app.get<{ Params: { name: string } }>(`${PAGE_FILES}/:name`, (request, reply) =>
    send(`${PAGE_FILES}/${request.params.name}`, request, reply),
  )

  app.get(PAGE_STATUS, (request, reply) => {
    const { state, reason, message, dataDir, version } = admissionOf(request).site
    return reply
      .header('cache-control', 'no-store')
      .send({ state, reason, message, dataDir, version } satisfies PageStatus)
  })
}
