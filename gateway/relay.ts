import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http'
import type { Dispatcher } from 'undici'

export interface Receiver {
  /** Writes the reply's head, or throws to refuse the upstream's reply. */
  head(status: number, headers: IncomingHttpHeaders): void
  /** How long a request whose client has gone may still wait for its reply to begin. By default, not at all. */
  lingerMs?: number
  /** How long a client may take none of its reply before it is cut off. By default, for ever. */
  stallMs?: number
}

export const bodyOf = (request: IncomingMessage): IncomingMessage | null =>
  request.headers['transfer-encoding'] || Number(request.headers['content-length']) > 0 ? request : null

/** The headers whose names pass the test. */
export function pick(headers: IncomingHttpHeaders, allowed: (name: string) => boolean): IncomingHttpHeaders {
  const picked: IncomingHttpHeaders = {}
  for (const name in headers) if (allowed(name)) picked[name] = headers[name]
  return picked
}

/**
 * Streams one exchange at the pace of its slower side, and never repeats a request.
 * Resolves when the reply has ended or the client has gone. On a rejection, the reply is the caller's to end.
 */
export function relay(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  response: ServerResponse,
  receiver: Receiver,
): Promise<void> {
  return new Promise((resolve, reject) => {
    let upstream: Dispatcher.DispatchController | undefined
    let stalled: NodeJS.Timeout | undefined
    const isOver = () => response.destroyed || response.writableEnded
    const abandon = () => upstream?.abort(new Error('The client has gone.'))
    response.once('close', () => {
      clearTimeout(stalled)
      if (upstream && receiver.lingerMs && !response.headersSent) setTimeout(abandon, receiver.lingerMs).unref()
      else abandon()
    })
    dispatcher.dispatch(request, {
      onRequestStart(controller) {
        upstream = controller
        if (isOver()) abandon()
      },
      onResponseStart(_, status, headers) {
        if (isOver()) abandon()
        else if (status >= 200) receiver.head(status, headers)
      },
      onResponseData(controller, chunk) {
        if (isOver()) return abandon()
        if (response.write(chunk)) return
        controller.pause()
        clearTimeout(stalled)
        if (receiver.stallMs) stalled = setTimeout(() => response.destroy(), receiver.stallMs)
        response.once('drain', () => {
          clearTimeout(stalled)
          controller.resume()
        })
      },
      onResponseEnd() {
        upstream = undefined
        response.end()
        resolve()
      },
      onResponseError(_, error) {
        upstream = undefined
        if (isOver()) resolve()
        else reject(error)
      },
    })
  })
}
