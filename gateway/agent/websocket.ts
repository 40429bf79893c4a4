import { once } from 'node:events'
import type { IncomingMessage } from 'node:http'
import type { Duplex } from 'node:stream'
import { WebSocket, WebSocketServer, type RawData } from 'ws'
import type { Ending } from '../access/open-exchanges.ts'
import type { AgentLink } from './agent-link.ts'

/** The same as ArchiveBox's own server takes. */
const MAX_MESSAGE_FROM_CLIENT = 1024 * 1024
const MAX_MESSAGE_FROM_AGENT = 16 * 1024 * 1024
/** A side is paused while this much waits to be sent to the other. */
const HIGH_WATER = 256 * 1024
/** Below the idle timeouts of common ingress controllers, which would otherwise cut a quiet terminal. */
const PING_MS = 25_000

const CLOSE = { noStatus: 1005, abnormal: 1006, policy: 1008, failure: 1011, restart: 1012 }

const offeredProtocols = ({ headers }: IncomingMessage): string[] =>
  headers['sec-websocket-protocol']?.split(',').map((name) => name.trim()) ?? []

/** Opens the agent's side first, because the agent chooses the subprotocol. The socket comes back paused. */
export async function dialAgent(
  link: AgentLink,
  target: string,
  request: IncomingMessage,
  timeoutMs: number,
): Promise<WebSocket> {
  await link.ready()
  // Without Origin: the gateway has checked it, and OpenCode would take the public one for a foreign site.
  const agent = new WebSocket(link.pod.openCode + target, offeredProtocols(request), {
    headers: { authorization: link.pod.authorization },
    handshakeTimeout: timeoutMs,
    maxPayload: MAX_MESSAGE_FROM_AGENT,
    perMessageDeflate: false,
  })
  agent.on('error', () => undefined).once('open', () => agent.pause())
  await once(agent, 'open')
  return agent
}

/**
 * Completes the client's handshake and joins it to the agent; with no agent, closes it as a failure.
 * Gives the function that ends both sides.
 */
export function joinWebSockets(
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
  agent: WebSocket | undefined,
): (why: Ending) => void {
  let client: WebSocket | undefined
  const server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_MESSAGE_FROM_CLIENT,
    handleProtocols: ([first]) => (agent ? agent.protocol : first) || false,
  })
  server.handleUpgrade(request, socket, head, (accepted) => {
    client = accepted.on('error', () => undefined)
    if (!agent) return accepted.close(CLOSE.failure)
    const pings = setInterval(() => accepted.ping(), PING_MS)
    accepted.once('close', () => clearInterval(pings))
    pipe(accepted, agent, () => agent.terminate())
    pipe(agent, accepted, () => accepted.close(CLOSE.failure))
    agent.resume()
  })
  // The callback has run by now, unless the handshake was malformed or the client has left.
  if (!client) agent?.terminate()
  return (why) => {
    client?.close(why === 'shutdown' ? CLOSE.restart : CLOSE.policy)
    agent?.terminate()
  }
}

function pipe(from: WebSocket, to: WebSocket, onLost: () => void): void {
  const resumeIfDrained = () => {
    if (from.isPaused && to.bufferedAmount < HIGH_WATER) from.resume()
  }
  from.on('message', (data: RawData, binary: boolean) => {
    if (to.readyState !== WebSocket.OPEN) return
    to.send(data, { binary }, resumeIfDrained)
    if (to.bufferedAmount >= HIGH_WATER) from.pause()
  })
  from.once('close', (code, reason) => {
    to.resume() // It has to read the other half of the closing handshake.
    if (code === CLOSE.abnormal) onLost()
    else if (code === CLOSE.noStatus) to.close()
    else to.close(code, reason)
  })
}
