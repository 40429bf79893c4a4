import type { IncomingMessage } from 'node:http'
import { isIPv6 } from 'node:net'
import type { Site } from '../directory.ts'

/** What ArchiveBox needs in order to say who is calling, and nothing else of the request. */
export interface Caller {
  /** The Host header, and the hostname in it. */
  host: string
  hostname: string
  credentials: Record<string, string>
  /** The site, the host and the credentials in one string. */
  holder: string
}

/** The CSRF cookie goes along so that ArchiveBox does not replace it, which would break the user's open forms. */
const ARCHIVEBOX_COOKIES = /(?<=^|;\s{0,4})archivebox_(?:sessionid|csrftoken)[^;]*/g

/** The user header, if the request comes straight from a proxy that the administrator trusts. */
export function proxyLogin({ proxyLogin }: Site, { headers, socket }: IncomingMessage): Record<string, string> {
  const user = proxyLogin && headers[proxyLogin.header]
  if (!proxyLogin || typeof user !== 'string') return {}
  const peer = socket.remoteAddress ?? ''
  return proxyLogin.trusted.check(peer, isIPv6(peer) ? 'ipv6' : 'ipv4') ? { [proxyLogin.header]: user } : {}
}

export function callerOf(site: Site, hostname: string, request: IncomingMessage): Caller {
  const credentials = proxyLogin(site, request)
  const cookie = request.headers.cookie?.match(ARCHIVEBOX_COOKIES)?.join('; ')
  if (cookie) credentials.cookie = cookie
  const host = request.headers.host?.toLowerCase() ?? ''
  return {
    host,
    hostname,
    credentials,
    holder: `${site.uid}\n${site.archivebox}\n${host}\n${JSON.stringify(credentials)}`,
  }
}
