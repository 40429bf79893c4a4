// The replies that the gateway makes up itself. No refusal among them says anything about the collection.
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http'

export interface OwnReply {
  status: number
  text: string
  headers?: OutgoingHttpHeaders
}

export const BAD_REQUEST: OwnReply = { status: 400, text: 'The request has a malformed host or path.' }
export const NOT_FOUND: OwnReply = { status: 404, text: 'Not found.' }
export const UNKNOWN_HOST: OwnReply = { status: 404, text: 'No AgentRuntime serves this host.' }
export const FORBIDDEN: OwnReply = { status: 403, text: "The agent is only for ArchiveBox's superusers." }
export const CROSS_ORIGIN: OwnReply = { status: 403, text: 'The agent takes no changes from other sites.' }
export const UNAVAILABLE: OwnReply = {
  status: 503,
  text: 'The agent is unavailable. Try again shortly.',
  headers: { 'retry-after': '2' },
}

export const TOO_MANY_CHECKS: OwnReply = {
  status: 429,
  text: 'Too many requests to this collection have failed their access check. Try again shortly.',
  headers: { 'retry-after': '2' },
}
export const TOO_MANY_STREAMS: OwnReply = {
  status: 429,
  text: 'Too many event streams, terminals and previews are open. Close some tabs.',
  headers: { 'retry-after': '10' },
}

export const jsonReply = (status: number, body: object, headers?: OutgoingHttpHeaders): OwnReply => ({
  status,
  text: JSON.stringify(body),
  headers: { 'content-type': 'application/json', ...headers },
})

/** For the routes whose clients show an `error`. */
export const failure = (status: number, error: string, headers?: OutgoingHttpHeaders): OwnReply =>
  jsonReply(status, { error }, headers)

export const redirect = (location: string): OwnReply => ({ status: 302, text: '', headers: { location } })

/** Sends the reply, or cuts the connection if another reply has begun, so that a truncated body never looks whole. */
export function respond(response: ServerResponse, { status, text, headers }: OwnReply): void {
  if (response.headersSent) return void response.destroy()
  response
    .writeHead(status, {
      'content-type': 'text/plain; charset=utf-8',
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      // What is left of the request's body would otherwise block the connection.
      ...(response.req.destroyed && !response.req.complete && { connection: 'close' }),
      ...headers,
    })
    .end(text && `${text}\n`)
}
