// What the gateway's two ports have in common: limits, metrics, and a plain 503 for anything unforeseen.
import { createServer, ServerResponse, type IncomingMessage, type Server } from 'node:http'
import type { Socket } from 'node:net'
import type { Duplex } from 'node:stream'
import type { Logger } from '../lib/log.ts'
import { MAX_STREAMS } from './access/open-exchanges.ts'
import { respond, UNAVAILABLE, type OwnReply } from './replies.ts'
import { requestIdOf } from './request-id.ts'
import type { Parts } from './parts.ts'

/** Longer than ingress controllers keep an idle connection, so that they never reuse one that is closing. */
const KEEP_ALIVE_MS = 125_000
/** Each takes memory before anyone has been checked. Requests have room beside a full load of streams. */
const MAX_CONNECTIONS = MAX_STREAMS.inAll + 2000
const UPLOAD_DEADLINE_MS = 3_600_000
/** How long requests in flight get to finish at shutdown. Longer than one may be held for an agent. */
const DRAIN_MS = 70_000

/** Resolves to the route's class, for metrics, once the reply has ended. */
type Serve = (request: IncomingMessage, response: ServerResponse) => Promise<string>
/** Takes the socket over, or resolves to the reason why not. */
type Upgrade = (request: IncomingMessage, socket: Duplex, head: Buffer) => Promise<OwnReply | undefined>

export function unexpected(error: unknown, request: IncomingMessage, log: Logger): OwnReply {
  log.error({ err: error, requestId: requestIdOf(request) }, 'a request failed')
  return UNAVAILABLE
}

export function createHttpServer(way: string, { duration, log }: Parts, serve: Serve, upgrade: Upgrade): Server {
  const server = createServer({
    keepAlive: true,
    keepAliveInitialDelay: 30_000,
    keepAliveTimeout: KEEP_ALIVE_MS,
    requestTimeout: UPLOAD_DEADLINE_MS,
    shouldUpgradeCallback: ({ headers }) => headers.upgrade?.toLowerCase() === 'websocket',
  })
  server.maxConnections = MAX_CONNECTIONS
  server.on('request', (request, response) => {
    const began = performance.now()
    serve(request, response).then(
      (route) =>
        duration.observe(
          { way, route, code: `${Math.trunc(response.statusCode / 100)}xx` },
          (performance.now() - began) / 1000,
        ),
      (error: unknown) => respond(response, unexpected(error, request, log)),
    )
  })
  return server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy())
    void upgrade(request, socket, head)
      .catch((error: unknown) => unexpected(error, request, log))
      .then((refusal) => refusal && refuseUpgrade(request, socket as Socket, refusal))
  })
}

function refuseUpgrade(request: IncomingMessage, socket: Socket, refusal: OwnReply): void {
  const response = new ServerResponse(request)
  response.shouldKeepAlive = false
  response.assignSocket(socket)
  response.once('finish', () => socket.destroySoon())
  respond(response, refusal)
}

/** Takes no new connection, and closes each open one as soon as it is idle. */
export async function drain(server: Server): Promise<void> {
  const timers = [
    setInterval(() => server.closeIdleConnections(), 100),
    setTimeout(() => server.closeAllConnections(), DRAIN_MS),
  ]
  await new Promise((resolve) => server.close(resolve))
  for (const timer of timers) clearTimeout(timer)
}
