import type { WebSocket } from 'ws'
import type { BridgeAccess } from '../lib/bridge-protocol.ts'

export type Caller = keyof BridgeAccess
export type Query = Record<string, string | undefined>

export interface SocketRoute {
  caller: Caller
  /**
   * Runs before the handshake, and may refuse it. `abandoned` resolves if the handshake is then never completed.
   * While a promise that the handler gives is pending, the bridge does not restart for an upgrade.
   */
  open(query: Query, abandoned: Promise<unknown>): Promise<(socket: WebSocket) => unknown>
}

/** By path. A call gives an object, or its JSON. */
export interface Routes {
  calls: Record<string, (query: Query, caller: Caller) => Promise<object | string>>
  sockets: Record<string, SocketRoute>
}
