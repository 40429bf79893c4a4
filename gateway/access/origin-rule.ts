// The stock plugin's defence against cross-site requests. OpenCode has none: it runs a POST from any origin.
import type { IncomingHttpHeaders } from 'node:http'

const SAFE_METHODS = new Set(['GET', 'HEAD', 'OPTIONS', 'TRACE'])
const OWN_SITE = new Set(['same-origin', 'same-site', 'none'])

const namesHost = (url: string, host = ''): boolean =>
  /^https?:\/\/([^/?#]+)/i.exec(url)?.[1]?.toLowerCase() === host.toLowerCase()

/** The first of Origin, Referer and Sec-Fetch-Site that is present decides. */
export function mayChange(method: string, headers: IncomingHttpHeaders): boolean {
  if (SAFE_METHODS.has(method)) return true
  const source = headers.origin || headers.referer
  return source ? namesHost(source, headers.host) : OWN_SITE.has(headers['sec-fetch-site'] ?? '')
}

export const mayOpenWebSocket = ({ origin, host }: IncomingHttpHeaders): boolean => namesHost(origin ?? '', host)
