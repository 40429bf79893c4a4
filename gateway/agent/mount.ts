import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Duplex } from 'node:stream'
import { messageOf, type Logger } from '../../lib/log.ts'
import { MOUNT } from '../../lib/routes.ts'
import type { Caller } from '../access/caller.ts'
import type { OpenExchanges } from '../access/open-exchanges.ts'
import type { Site } from '../directory.ts'
import { NOT_FOUND, redirect, refuse, UNAVAILABLE, type Refusal } from '../replies.ts'
import type { StaticFiles } from '../static-files.ts'
import type { AgentLinks } from './agent-links.ts'
import { forwardApiCall, type Target } from './api-call.ts'
import { defaultSession } from './default-session.ts'
import { failEventStream, forwardEvents, openEventStream } from './event-stream.ts'
import { dialAgent, joinWebSockets } from './websocket.ts'

/** The address that the page's frame opens. The key names the server for OpenCode's router. */
const ENTRY = /^\/server\/[\w-]+\/session\/?$/
const SELF_UPGRADE = /^\/+global\/+upgrade\b/i
const PINNED: Refusal = { status: 403, text: 'OpenCode is upgraded with the runtime image.' }

export interface Visit extends Target {
  site: Site
  caller: Caller
  request: IncomingMessage
}

export interface MountOptions {
  links: AgentLinks
  exchanges: OpenExchanges
  files: StaticFiles
  requestTimeoutMs: number
  log: Logger
}

export type MountClass = 'ui' | 'entry' | 'events' | 'api'

/** Serves OpenCode under the mount, to callers whose access has been checked. */
export class Mount {
  readonly #options: MountOptions

  constructor(options: MountOptions) {
    this.#options = options
  }

  classify(method: string | undefined, path: string): MountClass {
    if (method !== 'GET' && method !== 'HEAD') return 'api'
    if (!this.#options.files.isOpenCodeApi(path)) return ENTRY.test(path) ? 'entry' : 'ui'
    return method === 'GET' && path.endsWith('/event') ? 'events' : 'api'
  }

  async serve(kind: MountClass, visit: Visit, response: ServerResponse): Promise<void> {
    const { links, exchanges, files, requestTimeoutMs } = this.#options
    const { site, caller, request, path, target } = visit
    if (kind === 'ui') {
      // Any other path is a route of the single-page app. A missing asset is not.
      const file =
        files.find(MOUNT + path) ?? (path.startsWith('/assets/') ? undefined : files.find(`${MOUNT}/index.html`))
      return file ? files.send(file, request, response) : refuse(response, NOT_FOUND)
    }
    if (SELF_UPGRADE.test(path)) return refuse(response, PINNED)

    const fail = kind === 'events' ? () => failEventStream(response) : () => refuse(response, UNAVAILABLE)
    // At shutdown, ordinary requests get time to finish; streams end now, and their clients reconnect.
    const forget = exchanges.add({ site, caller, end: (why) => (why === 'access lost' || kind === 'events') && fail() })
    try {
      if (kind === 'events') openEventStream(response)
      const link = await links.reach(site)
      if (kind === 'api') await forwardApiCall(link, visit, request, response, requestTimeoutMs)
      else if (kind === 'events') await forwardEvents(link, target, request, response, requestTimeoutMs)
      else {
        const id = await defaultSession(link, site.dataDir ?? '', requestTimeoutMs)
        refuse(response, redirect(`${MOUNT}${path.replace(/\/?$/, '/')}${id}`))
      }
    } catch (error) {
      this.#report(site, error)
      fail()
    } finally {
      forget()
    }
  }

  async upgrade({ site, caller, request, target }: Visit, socket: Duplex, head: Buffer): Promise<void> {
    const { links, exchanges, requestTimeoutMs } = this.#options
    const agent = await links
      .reach(site)
      .then((link) => dialAgent(link, target, request, requestTimeoutMs))
      .catch((error: unknown) => this.#report(site, error))
    const end = joinWebSockets(request, socket, head, agent)
    if (!socket.destroyed) socket.once('close', exchanges.add({ site, caller, end }))
  }

  #report(site: Site, error: unknown): undefined {
    this.#options.log.warn({ runtime: site.name, cause: messageOf(error) }, 'a request to the agent failed')
  }
}
