import type { ServerResponse } from 'node:http'
import { bodyOf, relay } from '../relay.ts'
import { NOT_FOUND, respond } from '../replies.ts'
import type { AgentLink } from './agent-link.ts'
import { headersFromAgent, headersToAgent, locationBelow } from './headers.ts'
import type { Visit } from './visit.ts'

/** OpenCode answers these only once a person has finished, or given up, a provider's login. */
const LOGIN_CALLBACK = /^\/provider\/[^/]+\/oauth\/callback$/
/** OpenCode loads its providers within the first request that needs them. Cut off then, it fails every later prompt. */
const LINGER_MS = 10_000
/** A client that never reads would keep the agent awake. A slow one behind a proxy takes megabytes at a time, with long gaps. */
const STALL_FACTOR = 5
const FILE_CONTENT = '/api/fs/read/'

export const isLoginCallback = ({ request, path }: Visit): boolean =>
  request.method === 'POST' && LOGIN_CALLBACK.test(path)

export function forwardApiCall(
  { pool, pod }: AgentLink,
  visit: Visit,
  response: ServerResponse,
  timeoutMs: number,
): Promise<void> {
  const { base, target, path, request } = visit
  const { method = 'GET' } = request
  const patience = isLoginCallback(visit) ? 0 : timeoutMs
  const headers = headersToAgent(request.headers, pod)
  const exchange = {
    path: target,
    method,
    headers,
    body: bodyOf(request),
    headersTimeout: patience,
    bodyTimeout: patience,
  }
  return relay(pool, exchange, response, {
    lingerMs: LINGER_MS,
    stallMs: timeoutMs * STALL_FACTOR,
    head(status, upstream) {
      if (status === 401) throw new Error("The agent's pod refused the gateway's credential.")
      const type = String(upstream['content-type'])
      // OpenCode answers a route that it does not have with its own index page.
      if (status === 200 && type.startsWith('text/html') && !path.startsWith(FILE_CONTENT))
        return respond(response, NOT_FOUND)
      const allowed = headersFromAgent(upstream)
      if (status >= 300 && status < 400) {
        allowed.location = locationBelow(base, upstream.location, pod)
        if (!allowed.location) throw new Error("The agent's pod redirected out of the mount.")
      }
      if (type.startsWith('text/event-stream'))
        response.writeHead(status, { ...allowed, 'x-accel-buffering': 'no' }).flushHeaders()
      else response.writeHead(status, allowed)
    },
  })
}
