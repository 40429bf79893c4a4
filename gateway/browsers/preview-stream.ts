import type { ServerResponse } from 'node:http'
import type { WebSocket } from 'ws'
import { lineOf } from '../../lib/browser-protocol.ts'
import { NewestFrame } from '../../lib/newest-frame.ts'
import { CLOSE } from '../../lib/websockets.ts'
import { headersFromAgent } from '../agent/headers.ts'

/** A frame states its time ahead of its picture. */
const capturedAt = (frame: Buffer): number =>
  Number(/"captured_at":([\d.]+)/.exec(frame.toString('latin1', 0, 120))?.[1])

/** Sends the bridge's preview on as lines of JSON. Gives the function that ends it. */
export function streamPreview(
  bridge: WebSocket,
  response: ServerResponse,
  onAge: (seconds: number) => void,
): () => void {
  response.writeHead(200, {
    ...headersFromAgent({}),
    'content-type': 'application/x-ndjson',
    'x-accel-buffering': 'no',
  })
  response.write(lineOf({ type: 'connecting' }))
  const lines = new NewestFrame((line, done) => response.writableEnded || response.write(line, done))
  let lastNotice: string | undefined
  bridge.on('message', (data: Buffer, isFrame) => {
    if (isFrame) {
      lines.frame(data)
      const age = Date.now() - capturedAt(data)
      if (Number.isFinite(age)) onAge(Math.max(0, age) / 1000)
    } else {
      const line = data.toString()
      if (line.startsWith('{"type":"unavailable"')) lastNotice = line
      else lines.notice(line)
    }
  })
  bridge.once('close', (code) => {
    // A client that is not reading would keep the stream open for as long as it liked.
    if (response.socket?.writableLength) response.socket.setTimeout(5000, () => response.destroy())
    const lost = lineOf({ type: 'unavailable', message: 'The preview was interrupted.' })
    response.end((code === CLOSE.normal && lastNotice) || lost)
  })
  const end = () => bridge.terminate()
  response.once('close', end)
  if (response.destroyed) end()
  bridge.resume()
  return end
}
