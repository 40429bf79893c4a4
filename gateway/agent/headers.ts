// What may cross between a browser and an agent's pod. The pod reads hostile pages and has a shell, so it gets no
// credential of the user's, and nothing that it sends can set a cookie or run as a page of ArchiveBox's origin.
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http'
import type { AgentPod } from '../../lib/agent-pod.ts'
import { pick } from '../relay.ts'
import { targetOf } from '../request-path.ts'

const TO_AGENT = new Set([
  'accept',
  'accept-encoding',
  'accept-language',
  'content-length',
  'content-type',
  'range',
  'user-agent',
])
const FROM_AGENT = new Set(['accept-ranges', 'content-encoding', 'content-length', 'content-range', 'x-next-cursor'])
/** Types that a browser never runs. Anchored at both ends: in a list of types, browsers take the last. */
const INERT_TYPE =
  /^(application\/(json|octet-stream)|text\/(event-stream|plain|x-diff)|image\/(avif|gif|jpeg|png|webp))(;\s*charset=[\w-]+)?$/i

export function headersToAgent(headers: IncomingHttpHeaders, pod: AgentPod): IncomingHttpHeaders {
  const allowed = pick(headers, (name) => TO_AGENT.has(name) || name.startsWith('x-opencode-'))
  allowed.authorization = pod.authorization
  return allowed
}

export function headersFromAgent(headers: IncomingHttpHeaders): OutgoingHttpHeaders {
  const allowed: OutgoingHttpHeaders = pick(headers, (name) => FROM_AGENT.has(name))
  const type: unknown = headers['content-type']
  allowed['content-type'] = typeof type === 'string' && INERT_TYPE.test(type) ? type : 'application/octet-stream'
  allowed['cache-control'] = 'no-store'
  allowed['x-content-type-options'] = 'nosniff'
  allowed['content-security-policy'] = "sandbox; default-src 'none'; frame-ancestors 'self'"
  return allowed
}

/** Where a redirect from the pod leads below `base`, or undefined if it leads anywhere else. */
export function locationBelow(base: string, location: unknown, pod: AgentPod): string | undefined {
  const url = typeof location === 'string' ? URL.parse(location, pod.openCode) : null
  const target = url?.origin === pod.openCode ? targetOf(url.pathname + url.search)?.target : undefined
  return target && base + target
}
