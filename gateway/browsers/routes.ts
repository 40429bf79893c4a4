// The browser panel's routes. The bridge answers them all, so they need no agent and wake none.
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Duplex } from 'node:stream'
import type { FastifyInstance } from 'fastify'
import type { WebSocket } from 'ws'
import { z } from 'zod'
import {
  BROWSERS_PATH,
  CONTROL_PATH,
  MAX_PUBLISHED_BYTES,
  PREVIEW_PATH,
  SAVE_PATH,
  SAVE_TIMEOUT_MS,
  SELECT_PATH,
} from '../../lib/browser-protocol.ts'
import { messageOf } from '../../lib/log.ts'
import { BROWSER_ROUTES } from '../../lib/routes.ts'
import { dial, HandshakeRefused } from '../../lib/websockets.ts'
import { headersFromAgent } from '../agent/headers.ts'
import { joinWebSockets } from '../agent/websocket.ts'
import type { Site } from '../directory.ts'
import { jsonBody, type Admission, type AdmissionOf } from '../own-requests.ts'
import type { Parts } from '../parts.ts'
import { relay } from '../relay.ts'
import { failure, respond, TOO_MANY_STREAMS, type OwnReply } from '../replies.ts'
import { streamPreview } from './preview-stream.ts'

export const CONTROL_ROUTE = `${BROWSER_ROUTES}/control`
const TIMEOUT_MS = 15_000

const NO_BRIDGE = failure(
  503,
  "The bridge in ArchiveBox's pod is not answering. See the runtime's BridgeConnected condition.",
)
const NO_TAB: OwnReply = { status: 404, text: 'That browser or tab is not available.' }

const id = z.string().max(64)

/** The bridge's path for the tab that the request's query names. */
function pathFor(path: string, { url = '' }: IncomingMessage): string {
  const query = new URLSearchParams(url.split('?')[1])
  return `${path}?${new URLSearchParams({ browser: query.get('id') ?? '', target: query.get('target') ?? '' }).toString()}`
}

function lost({ name }: Site, error: unknown, { log }: Parts): OwnReply {
  log.warn({ runtime: name, cause: messageOf(error) }, 'a request to the bridge failed')
  return NO_BRIDGE
}

async function dialBridge(site: Site, path: string, parts: Parts): Promise<WebSocket | OwnReply> {
  if (!site.bridge) return NO_BRIDGE
  const { origin, authorization } = site.bridge
  return dial(origin + path, { headers: { authorization }, maxPayload: MAX_PUBLISHED_BYTES }).catch((error: unknown) =>
    error instanceof HandshakeRefused && error.status === 409 ? NO_TAB : lost(site, error, parts),
  )
}

export function addBrowserRoutes(app: FastifyInstance, parts: Parts, admissionOf: AdmissionOf): void {
  const frameAge = parts.metrics.seconds('frame_age_seconds', "Time from a preview frame's capture to the gateway.")

  /** The agent can run code in the bridge's pod, so its replies pass the same filter as the agent's. */
  async function ask(site: Site, method: string, path: string, response: ServerResponse, timeout = TIMEOUT_MS) {
    if (!site.bridge) return respond(response, NO_BRIDGE)
    const { origin, authorization } = site.bridge
    const request = { origin, method, path, headers: { authorization }, headersTimeout: timeout, bodyTimeout: timeout }
    await relay(parts.network, request, response, {
      head(status, headers) {
        if (status !== 200 && status !== 409) throw new Error(`The bridge answered with status ${status}.`)
        response.writeHead(status, headersFromAgent(headers))
      },
    }).catch((error: unknown) => respond(response, lost(site, error, parts)))
  }

  app.get(`${BROWSER_ROUTES}/list`, (request, reply) =>
    ask(admissionOf(request).site, 'GET', BROWSERS_PATH, reply.hijack().raw),
  )

  app.post(`${BROWSER_ROUTES}/select`, async (request, reply) => {
    const body = z.object({ id, target_id: id }).safeParse(jsonBody(request)).data
    if (!body)
      return respond(reply.hijack().raw, failure(400, 'Send JSON with the id of a browser and the target_id of a tab.'))
    const query = new URLSearchParams({ browser: body.id, target: body.target_id }).toString()
    await ask(admissionOf(request).site, 'POST', `${SELECT_PATH}?${query}`, reply.hijack().raw)
  })

  app.post(`${BROWSER_ROUTES}/save`, async (request, reply) => {
    const body = z.object({ id }).safeParse(jsonBody(request)).data
    if (!body) return respond(reply.hijack().raw, failure(400, 'Send JSON with the id of a browser.'))
    const path = `${SAVE_PATH}?${new URLSearchParams({ browser: body.id }).toString()}`
    await ask(admissionOf(request).site, 'POST', path, reply.hijack().raw, SAVE_TIMEOUT_MS + TIMEOUT_MS)
  })

  app.get(`${BROWSER_ROUTES}/stream`, { exposeHeadRoute: false }, async (request, reply) => {
    const { site, isAllowed, holder } = admissionOf(request)
    const response = reply.hijack().raw
    if (parts.exchanges.isFull(holder)) return respond(response, TOO_MANY_STREAMS)
    const bridge = await dialBridge(site, pathFor(PREVIEW_PATH, request.raw), parts)
    if ('status' in bridge) return respond(response, bridge)
    const end = streamPreview(bridge, response, (seconds) => frameAge.observe(seconds))
    bridge.once('close', parts.exchanges.add({ kind: 'preview', holder, isAllowed, end }))
  })

  app.all(`${BROWSER_ROUTES}/:action`, (_, reply) =>
    respond(reply.hijack().raw, { status: 405, text: 'The browser panel has no such action.' }),
  )
}

/** Joins a person's WebSocket of inputs to a persona's tab. */
export async function takeOver(
  { site, isAllowed, holder }: Admission,
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
  parts: Parts,
): Promise<OwnReply | undefined> {
  if (parts.exchanges.isFull(holder)) return TOO_MANY_STREAMS
  const bridge = await dialBridge(site, pathFor(CONTROL_PATH, request), parts)
  if ('status' in bridge)
    return bridge === NO_TAB
      ? { status: 409, text: "Only a live tab of a persona's browser can be taken over." }
      : bridge
  const end = joinWebSockets(request, socket, head, bridge)
  if (!socket.destroyed) socket.once('close', parts.exchanges.add({ kind: 'takeover', holder, isAllowed, end }))
  return undefined
}
