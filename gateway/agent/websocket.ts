import type { IncomingMessage } from 'node:http'
import type { Duplex } from 'node:stream'
import { WebSocketServer, type WebSocket } from 'ws'
import { CLOSE, dial, pipe } from '../../lib/websockets.ts'
import type { Ending } from '../access/open-exchanges.ts'
import type { AgentLink } from './agent-link.ts'

/** The same as ArchiveBox's own server takes. */
const MAX_MESSAGE_FROM_CLIENT = 1024 * 1024
const MAX_MESSAGE_FROM_AGENT = 16 * 1024 * 1024
/** Below the idle timeouts of common ingress controllers, which would otherwise cut a quiet terminal. */
const PING_MS = 25_000

const offeredProtocols = ({ headers }: IncomingMessage): string[] =>
  headers['sec-websocket-protocol']?.split(',').map((name) => name.trim()) ?? []

/** Opens the agent's side first, because the agent chooses the subprotocol. The socket comes back paused. */
export async function dialAgent(
  link: AgentLink,
  target: string,
  request: IncomingMessage,
  timeoutMs: number,
): Promise<WebSocket> {
  // Without Origin: the gateway has checked it, and OpenCode would take the public one for a foreign site.
  const options = {
    headers: { authorization: link.pod.authorization },
    handshakeTimeout: timeoutMs,
    maxPayload: MAX_MESSAGE_FROM_AGENT,
  }
  const agent = await dial(link.pod.openCode + target, options, offeredProtocols(request))
  // A terminal is in use while it shows something, which includes the echo of each key.
  return agent.on('message', () => void link.lease('Terminal').catch(() => undefined))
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
  })
  // The callback has run by now, unless the handshake was malformed or the client has left.
  if (!client) agent?.terminate()
  return (why) => {
    client?.close(why === 'shutdown' ? CLOSE.restart : CLOSE.policy)
    agent?.terminate()
  }
}
