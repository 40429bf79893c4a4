import { once } from 'node:events'
import { WebSocket, type ClientOptions } from 'ws'

/** A side is paused while this much waits to be sent to the other. */
const HIGH_WATER = 256 * 1024

export const CLOSE = { normal: 1000, noStatus: 1005, abnormal: 1006, policy: 1008, failure: 1011, restart: 1012 }

/** The other side answered the handshake with a plain status. */
export class HandshakeRefused extends Error {
  readonly status: number

  constructor(status: number) {
    super(`The WebSocket was refused with status ${status}.`)
    this.status = status
  }
}

/** The socket comes back paused, so that nothing is missed before it has its listeners. A close follows any error. */
export async function dial(url: string, options: ClientOptions, protocols: string[] = []): Promise<WebSocket> {
  const socket = new WebSocket(url, protocols, { handshakeTimeout: 5000, perMessageDeflate: false, ...options })
  socket.on('error', () => undefined).once('open', () => socket.pause())
  socket.once('unexpected-response', (_, { statusCode = 0 }) => {
    socket.emit('error', new HandshakeRefused(statusCode))
    socket.terminate()
  })
  await once(socket, 'open')
  return socket
}

/** Passes one direction's messages on at the receiver's pace, and then the close. `onLost` is for a cut connection. */
export function pipe(
  from: WebSocket,
  to: WebSocket,
  onLost: () => void,
  passes: (data: Buffer) => boolean = () => true,
): void {
  const resumeIfDrained = () => {
    if (from.isPaused && to.bufferedAmount < HIGH_WATER) from.resume()
  }
  from.on('message', (data: Buffer, binary: boolean) => {
    if (to.readyState !== WebSocket.OPEN || !passes(data)) return
    to.send(data, { binary }, resumeIfDrained)
    if (to.bufferedAmount >= HIGH_WATER) from.pause()
  })
  from.once('close', (code, reason) => {
    to.resume() // It has to read the other half of the closing handshake.
    if (code === CLOSE.abnormal) onLost()
    else if (code === CLOSE.noStatus) to.close()
    else to.close(code, reason)
  })
  from.resume()
}
