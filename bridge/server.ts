import { readFileSync } from 'node:fs'
import { createServer, STATUS_CODES, type IncomingMessage, type Server } from 'node:http'
import type { Duplex } from 'node:stream'
import { WebSocketServer, type WebSocket } from 'ws'
import type { BridgeAccess } from '../lib/bridge-protocol.ts'
import { MAX_CDP_MESSAGE_BYTES } from '../lib/browser-protocol.ts'
import { sha256 } from '../lib/credentials.ts'
import { explain, Refusal } from './refusal.ts'
import type { Caller, Routes } from './routes.ts'

export interface Bridge {
  server: Server
  isBusy(): boolean
}

const IDLE_CONNECTION_MS = 120_000

const statusOf = (error: unknown): number => (error instanceof Refusal ? 409 : 500)

function partsOf({ url = '' }: IncomingMessage) {
  const { pathname, searchParams } = new URL(url, 'http://bridge')
  return { path: pathname, query: Object.fromEntries(searchParams) }
}

export function createBridge(accessFile: string, { calls, sockets }: Routes): Bridge {
  const handshakes = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: MAX_CDP_MESSAGE_BYTES })
  let underWay = 0

  /** The file is read each time, so that a rotated key needs no restart. Digests can be compared in any amount of time. */
  function callerOf({ headers }: IncomingMessage): Caller | undefined {
    try {
      const access = JSON.parse(readFileSync(accessFile, 'utf8')) as BridgeAccess
      const digest = sha256(headers.authorization?.replace(/^Bearer /, '') ?? '')
      return digest === access.runtime ? 'runtime' : digest === access.operator ? 'operator' : undefined
    } catch {
      return undefined // The runtime has been deleted.
    }
  }

  async function answer(request: IncomingMessage): Promise<[number, object | string]> {
    const caller = callerOf(request)
    if (!caller) return [401, { error: "The bridge does not know this caller's token." }]
    const { path, query } = partsOf(request)
    const call = calls[path]
    return call ? [200, await call(query, caller)] : [404, { error: 'The bridge has no such route.' }]
  }

  /** Resolves to the status with which to refuse, if any. */
  async function upgrade(request: IncomingMessage, connection: Duplex, head: Buffer): Promise<number | undefined> {
    const caller = callerOf(request)
    const { path, query } = partsOf(request)
    const route = sockets[path]
    if (!caller || route?.caller !== caller) return 401
    const abandoned = Promise.withResolvers<undefined>()
    let socket: WebSocket | undefined
    try {
      const serve = await route.open(query, abandoned.promise)
      handshakes.handleUpgrade(request, connection, head, (accepted) => (socket = accepted))
      if (socket) await serve(socket.on('error', () => undefined))
    } finally {
      if (!socket) abandoned.resolve(undefined)
    }
    return undefined
  }

  const options = { keepAlive: true, keepAliveInitialDelay: 10_000, keepAliveTimeout: IDLE_CONNECTION_MS }
  const server = createServer(options, (request, response) => {
    underWay++
    response.once('close', () => underWay--)
    void answer(request)
      .catch((error: unknown) => [statusOf(error), { error: explain(error) }] as const)
      .then(([code, body]) => {
        const text = typeof body === 'string' ? body : `${JSON.stringify(body, null, 2)}\n`
        response
          .writeHead(code, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(text) })
          .end(text)
      })
  })
  server.on('upgrade', (request, connection, head) => {
    underWay++
    void upgrade(
      request,
      connection.on('error', () => undefined),
      head,
    )
      .catch((error: unknown) => (explain(error), statusOf(error)))
      .then((code) => {
        underWay--
        if (code)
          connection.end(`HTTP/1.1 ${code} ${STATUS_CODES[code] ?? ''}\r\nconnection: close\r\n\r\n`, () =>
            connection.destroy(),
          )
      })
  })
  return { server, isBusy: () => underWay > 0 }
}
