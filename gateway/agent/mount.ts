import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Duplex } from 'node:stream'
import { messageOf, type Logger } from '../../lib/log.ts'
import type { OpenExchanges } from '../access/open-exchanges.ts'
import type { Collection } from '../directory.ts'
import { NOT_FOUND, redirect, refuse, UNAVAILABLE, type Refusal } from '../replies.ts'
import type { Target } from '../request-path.ts'
import { UNEDITED_UI, type StaticFiles } from '../static-files.ts'
import type { AgentLinks } from './agent-links.ts'
import { forwardApiCall } from './api-call.ts'
import { defaultSession } from './default-session.ts'
import { failEventStream, forwardEvents, openEventStream } from './event-stream.ts'
import { dialAgent, joinWebSockets } from './websocket.ts'

/** The address that the page's frame opens. The key names the server for OpenCode's router. */
const ENTRY = /^\/server\/[\w-]+\/session\/?$/
const SELF_UPGRADE = /^\/+global\/+upgrade\b/i
const PINNED: Refusal = { status: 403, text: 'OpenCode is upgraded with the runtime image.' }

/** A request that has been admitted. */
export interface Visit extends Target {
  /** Where OpenCode's root is for this caller: the mount, or '' on the adopted port. */
  base: string
  collection: Collection
  request: IncomingMessage
  /** Makes the check again. */
  isAllowed: () => Promise<boolean>
}

export interface MountOptions {
  links: AgentLinks
  exchanges: OpenExchanges
  files: StaticFiles
  requestTimeoutMs: number
  log: Logger
}

type RouteClass = 'ui' | 'entry' | 'events' | 'api'

/** Serves OpenCode to callers whose access has been checked. */
export class Mount {
  readonly #options: MountOptions

  constructor(options: MountOptions) {
    this.#options = options
  }

  async serve(visit: Visit, response: ServerResponse): Promise<RouteClass> {
    const kind = this.#classify(visit)
    if (kind === 'ui') await this.#serveUi(visit, response)
    else if (SELF_UPGRADE.test(visit.path)) refuse(response, PINNED)
    else await this.#forward(kind, visit, response)
    return kind
  }

  async upgrade({ collection, request, target, isAllowed }: Visit, socket: Duplex, head: Buffer): Promise<undefined> {
    const { links, exchanges, requestTimeoutMs } = this.#options
    const agent = await links
      .reach(collection)
      .then((link) => dialAgent(link, target, request, requestTimeoutMs))
      .catch((error: unknown) => this.#report(collection, error))
    const end = joinWebSockets(request, socket, head, agent)
    if (!socket.destroyed) socket.once('close', exchanges.add({ isAllowed, end }))
  }

  #classify({ request: { method }, path }: Visit): RouteClass {
    if (method !== 'GET' && method !== 'HEAD') return 'api'
    if (!this.#options.files.isOpenCodeApi(path)) return ENTRY.test(path) ? 'entry' : 'ui'
    return method === 'GET' && path.endsWith('/event') ? 'events' : 'api'
  }

  async #serveUi({ base, path, request }: Visit, response: ServerResponse): Promise<void> {
    const { files } = this.#options
    const root = base || UNEDITED_UI
    // Any other path is a route of the single-page app. A missing asset is not.
    const file = files.find(root + path) ?? (path.startsWith('/assets/') ? undefined : files.find(`${root}/index.html`))
    if (file) await files.send(file, request, response)
    else refuse(response, NOT_FOUND)
  }

  async #forward(kind: RouteClass, visit: Visit, response: ServerResponse): Promise<void> {
    const { links, exchanges, requestTimeoutMs } = this.#options
    const { base, collection, request, path, target, isAllowed } = visit
    const fail = kind === 'events' ? () => failEventStream(response) : () => refuse(response, UNAVAILABLE)
    // At shutdown, ordinary requests get time to finish; streams end now, and their clients reconnect.
    const forget = exchanges.add({ isAllowed, end: (why) => (why === 'access lost' || kind === 'events') && fail() })
    try {
      if (kind === 'events') openEventStream(response)
      const link = await links.reach(collection)
      if (kind === 'api') await forwardApiCall(link, visit, response, requestTimeoutMs)
      else if (kind === 'events') await forwardEvents(link, target, request, response, requestTimeoutMs)
      else {
        const id = await defaultSession(link, collection.dataDir ?? '', requestTimeoutMs)
        refuse(response, redirect(`${base}${path.replace(/\/?$/, '/')}${id}`))
      }
    } catch (error) {
      this.#report(collection, error)
      fail()
    } finally {
      forget()
    }
  }

  #report({ name }: Collection, error: unknown): undefined {
    this.#options.log.warn({ runtime: name, cause: messageOf(error) }, 'a request to the agent failed')
  }
}
