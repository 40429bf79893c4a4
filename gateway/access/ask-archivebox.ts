import type { Dispatcher } from 'undici'
import { roleOrigin } from '../../lib/hosts.ts'
import type { Site } from '../directory.ts'

const DEADLINE_MS = 5000

type Role = 'admin' | 'api'

export const publicHost = ({ baseUrl, subdomains }: Site, role: Role): string =>
  new URL(roleOrigin(baseUrl, subdomains, role)).host

/** A call as it would arrive at that public host, whichever host the gateway's own caller used. */
export function askArchiveBox(
  network: Dispatcher,
  site: Site,
  role: Role,
  request: { method: string; path: string; headers: Record<string, string>; body?: string },
): Promise<Dispatcher.ResponseData> {
  const headers = {
    ...request.headers,
    host: publicHost(site, role),
    'x-forwarded-proto': site.scheme,
    'content-type': 'application/json',
  }
  return network.request({ ...request, origin: site.archivebox, headers, signal: AbortSignal.timeout(DEADLINE_MS) })
}

/** ArchiveBox names the caller on every reply of its API. */
export const userIn = ({ headers }: Dispatcher.ResponseData): string =>
  String(headers['x-archivebox-auth-user-username'] ?? 'unknown')

/** The name of the user with these cookies, for the record. It decides nothing. */
export async function nameOfUser(
  network: Dispatcher,
  site: Site,
  credentials: Record<string, string>,
): Promise<string> {
  const request = { method: 'POST', path: '/api/v1/auth/check_api_token', headers: credentials, body: '{"token":""}' }
  return askArchiveBox(network, site, 'admin', request)
    .then(async (reply) => (await reply.body.dump(), userIn(reply)))
    .catch(() => 'unknown')
}
