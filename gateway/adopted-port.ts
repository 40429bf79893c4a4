// The cluster-internal port, which ArchiveBox's own plugin takes for an OpenCode server. ArchiveBox has checked its user
// by then; what is checked here is that the caller is that collection's ArchiveBox.
import type { IncomingMessage, Server, ServerResponse } from 'node:http'
import { OPENCODE_USER } from '../lib/credentials.ts'
import { HEALTH_PATH } from './agent/mount.ts'
import type { Visit } from './agent/visit.ts'
import { hostnameIn, type Collection, type Directory } from './directory.ts'
import { createHttpServer } from './http-server.ts'
import { BAD_REQUEST, respond, UNAVAILABLE, type OwnReply } from './replies.ts'
import { requestIdOf } from './request-id.ts'
import { targetOf } from './request-path.ts'
import type { Parts } from './parts.ts'

/** No WWW-Authenticate: ArchiveBox 0.9.73 passes this reply on to a browser. */
const UNAUTHORISED: OwnReply = {
  status: 401,
  text:
    "The agent did not get this collection's server password. ArchiveBox 0.9.73 sends none: there, have the Ingress send " +
    "/admin/agent to the agent's gateway (the fronted way). On later releases, restart ArchiveBox if opencode/server_password has changed.",
}

function passwordIn({ headers }: IncomingMessage): string | undefined {
  const credentials = Buffer.from(/^Basic (\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '', 'base64').toString()
  return credentials.startsWith(`${OPENCODE_USER}:`) ? credentials.slice(OPENCODE_USER.length + 1) : undefined
}

/** `OPENCODE_HOST` is the runtime's gateway Service. Without its namespace, it may be any runtime of that name. */
function namedBy(hostname: string, { collections }: Directory): Collection[] {
  const [service = '', namespace] = hostname.split('.')
  return collections.get(service)?.filter((collection) => !namespace || collection.namespace === namespace) ?? []
}

export function createAdoptedPort(parts: Parts): Server {
  const { directory, mount, log } = parts

  function admit(request: IncomingMessage): Visit | OwnReply {
    const target = targetOf(request.url ?? '')
    const hostname = hostnameIn(request.headers.host ?? '')
    if (!target || !hostname) return BAD_REQUEST
    const password = passwordIn(request)
    // The stock plugin takes anything but a 401 here for a server without a password.
    if (!password) return UNAUTHORISED
    const opened = () => namedBy(hostname, directory).filter(({ acceptsPassword }) => acceptsPassword?.(password))
    const [collection, twin] = opened()
    if (collection && !twin) {
      const isAllowed = () => Promise.resolve(opened().some(({ uid }) => uid === collection.uid))
      return { ...target, base: '', collection, request, isAllowed, holder: collection.uid }
    }
    // Until its agent has first started, a collection has no known password.
    return namedBy(hostname, directory).some(({ acceptsPassword }) => acceptsPassword) ? UNAUTHORISED : UNAVAILABLE
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<string> {
    // For anyone and whatever the agent's state: on any other answer, ArchiveBox starts an OpenCode of its own.
    if (targetOf(request.url ?? '')?.path === HEALTH_PATH) {
      respond(response, mount.health(HEALTH_PATH))
      return 'health'
    }
    const visit = admit(request)
    if (!('status' in visit)) return mount.serve(visit, response)
    respond(response, visit)
    return 'refused'
  }

  return createHttpServer('adopted', parts, serve, async (request, socket, head) => {
    const visit = admit(request)
    if ('status' in visit) return visit
    // ArchiveBox has checked its user, and does not say who that is.
    log.info(
      { audit: 'terminal opened', requestId: requestIdOf(request), runtime: visit.collection.name, way: 'adopted' },
      'a WebSocket was admitted',
    )
    return mount.upgrade(visit, socket, head)
  })
}
