import { randomUUID } from 'node:crypto'
import type { IncomingMessage } from 'node:http'

const ids = new WeakMap<IncomingMessage, string>()

/** The ingress's id for a request if it has given one, so that both logs can be read together; else one of ours. */
export function requestIdOf(request: IncomingMessage): string {
  const id =
    ids.get(request) ?? /^[\w-]{8,64}$/.exec(String(request.headers['x-request-id'] ?? ''))?.[0] ?? randomUUID()
  ids.set(request, id)
  return id
}
