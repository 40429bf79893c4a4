// The public port: finds each request's collection, checks access, and hands it to whoever serves that route.
import { createServer, ServerResponse, type IncomingMessage, type RequestListener } from 'node:http'
import type { Socket } from 'node:net'
import type { Duplex } from 'node:stream'
import fastify, { type FastifyInstance } from 'fastify'
import type { Dispatcher } from 'undici'
import { messageOf, type Logger } from '../lib/log.ts'
import type { Metrics } from '../lib/metrics.ts'
import { Access, refusalFor } from './access/access.ts'
import { callerOf } from './access/caller.ts'
import { OpenExchanges } from './access/open-exchanges.ts'
import { mayChange, mayOpenWebSocket } from './access/origin-rule.ts'
import { AgentLinks } from './agent/agent-links.ts'
import { Mount } from './agent/mount.ts'
import { findSite, hostnameIn, type Directory, type Site } from './directory.ts'
import { ARCHIVEBOX_UNREACHABLE, passToArchiveBox } from './front-door.ts'
import { addPageRoutes, type Admission } from './page-routes.ts'
import {
  BAD_REQUEST,
  CROSS_ORIGIN,
  FORBIDDEN,
  NOT_FOUND,
  refuse,
  UNAVAILABLE,
  UNKNOWN_HOST,
  type Refusal,
} from './replies.ts'
import { routeOf, type Route } from './request-path.ts'
import type { StaticFiles } from './static-files.ts'

/** Longer than ingress controllers keep an idle connection, so that they never reuse one that is closing. */
const KEEP_ALIVE_MS = 125_000
const UPLOAD_DEADLINE_MS = 3_600_000
/** How long requests in flight get to finish at shutdown. */
const DRAIN_MS = 20_000

export interface GatewayOptions {
  directory: Directory
  files: StaticFiles
  /** Carries requests to ArchiveBox and to supervisors. */
  network: Dispatcher
  metrics: Metrics
  log: Logger
  requestTimeoutMs: number
}

interface Destination {
  site: Site
  hostname: string
  route: Route
}

export function createGateway(options: GatewayOptions): FastifyInstance {
  const { directory, files, network, metrics, log } = options
  const access = new Access(network, metrics, log)
  const exchanges = new OpenExchanges(directory, access)
  const mount = new Mount({ ...options, links: new AgentLinks(directory, network), exchanges })
  const admissions = new WeakMap<IncomingMessage, Admission>()
  const duration = metrics.seconds('request_duration_seconds', 'Time from a request to the end of its reply.', [
    'route',
    'code',
  ])
  metrics.gauge('open_exchanges', 'Requests, event streams and terminals open to agents.', [], (gauge) =>
    gauge.set(exchanges.size),
  )

  function locate({ url = '', headers }: IncomingMessage): Destination | Refusal {
    const route = routeOf(url)
    const hostname = hostnameIn(headers.host ?? '')
    if (!hostname || route.to === 'nowhere') return BAD_REQUEST
    const site = findSite(directory, hostname)
    return site ? { site, hostname, route } : UNKNOWN_HOST
  }

  /** Resolves to the route's class, for metrics. */
  async function serve(
    request: IncomingMessage,
    response: ServerResponse,
    ownRoutes: RequestListener,
  ): Promise<string> {
    const refused = (refusal: Refusal) => (refuse(response, refusal), 'refused')
    const destination = locate(request)
    if ('status' in destination) return refused(destination)
    const { site, hostname, route } = destination
    if (route.to === 'archivebox') {
      if (!site.frontDoor) return refused(NOT_FOUND)
      await passToArchiveBox(site, request, response, network).catch((error: unknown) => {
        log.warn({ runtime: site.name, cause: messageOf(error) }, 'a request to ArchiveBox failed')
        refuse(response, ARCHIVEBOX_UNREACHABLE)
      })
      return 'archivebox'
    }
    if (route.to !== 'api') {
      const caller = callerOf(site, hostname, request)
      const verdict = await access.check(site, caller)
      if (verdict.answer !== 'granted') return refused(refusalFor(verdict, request.url ?? ''))
      if (!mayChange(request.method ?? '', request.headers)) return refused(CROSS_ORIGIN)
      if (route.to === 'opencode') {
        const kind = mount.classify(request.method, route.path)
        await mount.serve(kind, { site, caller, request, path: route.path, target: route.target }, response)
        return kind
      }
      admissions.set(request, { site, cookies: verdict.cookies })
    }
    ownRoutes(request, response)
    if (!response.closed) await new Promise((resolve) => response.once('close', resolve))
    return 'page'
  }

  async function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<Refusal | undefined> {
    const destination = locate(request)
    if ('status' in destination) return destination
    const { site, hostname, route } = destination
    if (route.to !== 'opencode' || !mayOpenWebSocket(request.headers)) return FORBIDDEN
    const caller = callerOf(site, hostname, request)
    const { answer } = await access.check(site, caller)
    if (answer !== 'granted') return answer === 'unknown' ? UNAVAILABLE : FORBIDDEN
    await mount.upgrade({ site, caller, request, path: route.path, target: route.target }, socket, head)
    return undefined
  }

  const unexpected = (error: unknown): Refusal => {
    log.error({ err: error }, 'a request failed')
    return UNAVAILABLE
  }

  // Forwarded requests skip Fastify, whose router and body parsers would reject some that must pass untouched.
  const app = fastify({
    serverFactory: (ownRoutes) =>
      createServer(
        {
          keepAlive: true,
          keepAliveInitialDelay: 30_000,
          keepAliveTimeout: KEEP_ALIVE_MS,
          requestTimeout: UPLOAD_DEADLINE_MS,
          shouldUpgradeCallback: ({ headers }) => headers.upgrade?.toLowerCase() === 'websocket',
        },
        (request, response) => {
          const began = performance.now()
          serve(request, response, ownRoutes).then(
            (route) =>
              duration.observe(
                { route, code: `${Math.trunc(response.statusCode / 100)}xx` },
                (performance.now() - began) / 1000,
              ),
            (error: unknown) => refuse(response, unexpected(error)),
          )
        },
      ).on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
        socket.on('error', () => socket.destroy())
        void upgrade(request, socket, head)
          .catch(unexpected)
          .then((refusal) => refusal && refuseUpgrade(request, socket, refusal))
      }),
  })
  app.setErrorHandler((error, _, reply) => refuse(reply.hijack().raw, unexpected(error)))
  addPageRoutes(app, files, ({ raw }) => {
    const admission = admissions.get(raw)
    if (!admission) throw new Error('A page route ran without an access check.')
    return admission
  })
  app.addHook('preClose', (done) => {
    exchanges.shutDown()
    setInterval(() => app.server.closeIdleConnections(), 100).unref()
    setTimeout(() => app.server.closeAllConnections(), DRAIN_MS).unref()
    done()
  })
  return app
}

function refuseUpgrade(request: IncomingMessage, socket: Duplex, refusal: Refusal): void {
  const response = new ServerResponse(request)
  response.shouldKeepAlive = false
  response.assignSocket(socket as Socket)
  response.once('finish', () => (socket as Socket).destroySoon())
  refuse(response, refusal)
}
