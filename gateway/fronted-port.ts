// The public port: finds each request's collection, checks access, and hands it to whoever serves that route.
import type { IncomingMessage, Server, ServerResponse } from 'node:http'
import { messageOf } from '../lib/log.ts'
import { BROWSER_ROUTES, MOUNT } from '../lib/routes.ts'
import { Access, refusalFor } from './access/access.ts'
import { nameOfUser } from './access/ask-archivebox.ts'
import { callerOf, type Caller } from './access/caller.ts'
import { mayChange, mayOpenWebSocket } from './access/origin-rule.ts'
import type { Visit } from './agent/visit.ts'
import { CONTROL_ROUTE, takeOver } from './browsers/routes.ts'
import { findSite, hostnameIn, type Site } from './directory.ts'
import { ARCHIVEBOX_UNREACHABLE, passToArchiveBox } from './front-door.ts'
import { createHttpServer } from './http-server.ts'
import type { Admission } from './own-requests.ts'
import { ownRoutes } from './own-routes.ts'
import type { Parts } from './parts.ts'
import {
  BAD_REQUEST,
  CROSS_ORIGIN,
  FORBIDDEN,
  NOT_FOUND,
  respond,
  TOO_MANY_CHECKS,
  UNAVAILABLE,
  UNKNOWN_HOST,
  type OwnReply,
} from './replies.ts'
import { requestIdOf } from './request-id.ts'
import { routeOf, type Route, type Target } from './request-path.ts'

interface Destination {
  site: Site
  hostname: string
  route: Route
}

export async function createFrontedPort(parts: Parts): Promise<Server> {
  const { directory, network, mount, metrics, log, countDecision } = parts
  const access = new Access(network, metrics, log)
  const serveOwnRoute = await ownRoutes(parts)

  function locate({ url = '', headers }: IncomingMessage): Destination | OwnReply {
    const route = routeOf(url)
    const hostname = hostnameIn(headers.host ?? '')
    if (!hostname || route.to === 'nowhere') return BAD_REQUEST
    const site = findSite(directory, hostname)
    return site ? { site, hostname, route } : UNKNOWN_HOST
  }

  function admissionOf(site: Site, caller: Caller, cookies: string[]): Admission {
    const isAllowed = async () => {
      const current = findSite(directory, caller.hostname)
      return current?.uid === site.uid && (await access.check(current, caller)).answer === 'granted'
    }
    return {
      site,
      cookies,
      isAllowed,
      holder: caller.holder,
      user: () => nameOfUser(network, site, caller.credentials),
    }
  }

  function visitOf({ site, isAllowed, holder }: Admission, { path, target }: Target, request: IncomingMessage): Visit {
    return { path, target, base: MOUNT, collection: site, request, isAllowed, holder }
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<string> {
    const refused = (refusal: OwnReply) => (respond(response, refusal), 'refused')
    const destination = locate(request)
    if ('status' in destination) return refused(destination)
    const { site, hostname, route } = destination
    if (route.to === 'archivebox') {
      if (!site.frontDoor) return refused(NOT_FOUND)
      await passToArchiveBox(site, request, response, network).catch((error: unknown) => {
        log.warn(
          { requestId: requestIdOf(request), runtime: site.name, cause: messageOf(error) },
          'a request to ArchiveBox failed',
        )
        respond(response, ARCHIVEBOX_UNREACHABLE)
      })
      return 'archivebox'
    }
    if (route.to === 'api') return serveOwnRoute(request, response, { site }).then(() => 'tasks')

    const caller = callerOf(site, hostname, request)
    const verdict = await access.check(site, caller)
    countDecision(verdict.answer)
    if (verdict.answer !== 'granted') return refused(refusalFor(verdict, request.url ?? ''))
    if (!mayChange(request.method ?? '', request.headers)) return refused(CROSS_ORIGIN)
    const admission = admissionOf(site, caller, verdict.cookies)
    if (route.to === 'opencode') return mount.serve(visitOf(admission, route, request), response)
    await serveOwnRoute(request, response, admission)
    return request.url?.startsWith(BROWSER_ROUTES) ? 'browser' : 'page'
  }

  return createHttpServer('fronted', parts, serve, async (request, socket, head) => {
    const destination = locate(request)
    if ('status' in destination) return destination
    const { site, hostname, route } = destination
    const isTakeover = request.url?.split('?')[0] === CONTROL_ROUTE
    if ((route.to !== 'opencode' && !isTakeover) || !mayOpenWebSocket(request.headers)) return FORBIDDEN
    const caller = callerOf(site, hostname, request)
    const { answer } = await access.check(site, caller)
    countDecision(answer)
    if (answer !== 'granted')
      return answer === 'unknown' ? UNAVAILABLE : answer === 'limited' ? TOO_MANY_CHECKS : FORBIDDEN
    const admission = admissionOf(site, caller, [])
    const audit = {
      audit: isTakeover ? 'tab taken over' : 'terminal opened',
      requestId: requestIdOf(request),
      runtime: site.name,
    }
    void admission.user().then((user) => log.info({ ...audit, user }, 'a WebSocket was admitted'))
    if (route.to === 'opencode') return mount.upgrade(visitOf(admission, route, request), socket, head)
    return takeOver(admission, request, socket, head, parts)
  })
}
