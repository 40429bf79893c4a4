import type { ServerResponse } from 'node:http'
import { headersFromAgent } from './headers.ts'

/** An event can carry a whole attachment. */
const MAX_EVENT_BYTES = 64 * 1024 * 1024
/** A client that is further behind is cut off. It cannot hold up the others, and it catches up when it reconnects. */
const MAX_BACKLOG_BYTES = 4 * 1024 * 1024
const ERROR_EVENT = 'event: error\ndata: {"error":"The agent is unavailable."}\n\n'
const NEWLINE = 0x0a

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
  if (response.writableLength > MAX_BACKLOG_BYTES) response.destroy()
  else if (!response.writableEnded) (response.socket ?? response).write(events)
}

export function failEventStream(response: ServerResponse): void {
  if (response.writableEnded) return
  // A client that is not reading would keep the stream open for as long as it liked.
  if (response.socket?.writableNeedDrain) response.destroy()
  else response.end(ERROR_EVENT)
}

/** Passes each event on as soon as it is complete, so that a failure never leaves half of one before the error event. */
export function wholeEvents(tooLarge: () => Error): (chunk: Buffer) => Buffer | undefined {
  let held: Buffer[] = []
  let heldBytes = 0
  return (chunk) => {
    const blankLine = chunk.lastIndexOf('\n\n')
    const closesHeld = chunk[0] === NEWLINE && held.at(-1)?.at(-1) === NEWLINE
    const end = blankLine >= 0 ? blankLine + 2 : Number(closesHeld)
    let complete: Buffer | undefined
    if (end > 0) {
      complete = held.length > 0 ? Buffer.concat([...held, chunk.subarray(0, end)]) : chunk.subarray(0, end)
      held = []
      heldBytes = 0
    }
    if (end < chunk.length) {
      held.push(chunk.subarray(end))
      heldBytes += chunk.length - end
      if (heldBytes > MAX_EVENT_BYTES) throw tooLarge()
    }
    return complete
  }
}
