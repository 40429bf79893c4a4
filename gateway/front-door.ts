// With spec.frontDoor, passes what is not the agent's on to ArchiveBox.
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Dispatcher } from 'undici'
import { proxyLogin } from './access/caller.ts'
import type { Site } from './directory.ts'
import { bodyOf, pick, relay } from './relay.ts'
import type { OwnReply } from './replies.ts'

/**
 * A list of what passes, because ArchiveBox may trust the gateway's address for reverse-proxy login under a header
 * name that nobody told the gateway. A list of what to drop would let a client log in as anyone.
 */
const REQUEST_HEADER =
  /^(accept(-.+)?|access-control-request-.+|authorization|cache-control|content-.+|cookie|host|if-.+|last-event-id|origin|pragma|range|referer|sec-(ch|fetch|purpose).*|service-worker|user-agent|x-archivebox-api-key|x-csrftoken|x-requested-with)$/
const HOP_BY_HOP = /^(connection|keep-alive|proxy-.+|te|trailer|transfer-encoding|upgrade)$/

export const ARCHIVEBOX_UNREACHABLE: OwnReply = { status: 502, text: 'ArchiveBox is not answering.' }

export function passToArchiveBox(
  site: Site,
  request: IncomingMessage,
  response: ServerResponse,
  network: Dispatcher,
): Promise<void> {
  const headers = {
    ...pick(request.headers, (name) => REQUEST_HEADER.test(name) && name !== site.proxyLogin?.header),
    ...proxyLogin(site, request),
    'x-forwarded-proto': site.scheme,
  }
  // No time limits: how long an import or a download may take is for ArchiveBox and the client to decide.
  const exchange = {
    origin: site.archivebox,
    path: request.url ?? '/',
    method: request.method ?? 'GET',
    headers,
    body: bodyOf(request),
    headersTimeout: 0,
    bodyTimeout: 0,
  }
  return relay(network, exchange, response, {
    head(status, headers) {
      response.writeHead(
        status,
        pick(headers, (name) => !HOP_BY_HOP.test(name)),
      )
      if (!headers['content-length']) response.flushHeaders()
    },
  })
}
