import type { ServerResponse } from 'node:http'
import { headersFromAgent } from './headers.ts'

const ERROR_EVENT = 'event: error\ndata: {"error":"The agent is unavailable."}\n\n'

/**
 * Sent before the agent is asked, so the client sees an open stream even while the agent starts. The stream ends with
 * its connection and has no chunks, so an event is the same bytes for every client.
 */
export function openEventStream(response: ServerResponse): void {
  response.removeHeader('transfer-encoding')
  const headers = headersFromAgent({ 'content-type': 'text/event-stream' })
  response.writeHead(200, { ...headers, connection: 'close', 'x-accel-buffering': 'no' }).flushHeaders()
}

/** Straight to the socket: through the reply, which queues each write for the next tick, 200 clients take half as long again. */
export function sendEvents(response: ServerResponse, events: Buffer | string): void {
  if (!response.writableEnded) (response.socket ?? response).write(events)
}

export function failEventStream(response: ServerResponse): void {
  if (response.writableEnded) return
  // A client that is not reading would keep the stream open for as long as it liked.
  if (response.socket?.writableNeedDrain) response.destroy()
  else response.end(ERROR_EVENT)
}
