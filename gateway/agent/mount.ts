import type { ServerResponse } from 'node:http'
import type { Duplex } from 'node:stream'
import { messageOf, type Logger } from '../../lib/log.ts'
import { BACKGROUND_HEADER } from '../../lib/routes.ts'
import type { OpenExchanges } from '../access/open-exchanges.ts'
import { isStopped } from '../directory.ts'
import { jsonReply, NOT_FOUND, redirect, respond, TOO_MANY_STREAMS, UNAVAILABLE, type OwnReply } from '../replies.ts'
import { requestIdOf } from '../request-id.ts'
import { UNEDITED_UI, type StaticFiles } from '../static-files.ts'
import type { TaskStore } from '../tasks/task-store.ts'
import type { AgentLinks } from './agent-links.ts'
import { forwardApiCall, isLoginCallback } from './api-call.ts'
import { defaultSession } from './default-session.ts'
import { EventFeeds } from './event-feeds.ts'
import { failEventStream, openEventStream } from './event-stream.ts'
import type { Visit } from './visit.ts'
import { dialAgent, joinWebSockets } from './websocket.ts'

/** The address that the page's frame opens. The key names the server for OpenCode's router. */
const ENTRY = /^\/server\/[\w-]+\/session\/?$/
const SELF_UPGRADE = /^\/+global\/+upgrade\b/i
const PINNED: OwnReply = { status: 403, text: 'OpenCode is upgraded with the runtime image.' }
/** A person's ways to stop a session. OpenCode records them just as it does a change of its configuration. */
const STOP = /^(?:POST (?:\/api)?\/session\/(\w+)\/(?:abort|interrupt)|DELETE \/session\/(\w+))\/?$/

export const HEALTH_PATH = '/global/health'
/** The second generation's, which states no version. */
const API_HEALTH_PATH = '/api/health'

export interface MountOptions {
  links: AgentLinks
  exchanges: OpenExchanges
  files: StaticFiles
  tasks: TaskStore
  requestTimeoutMs: number
  log: Logger
}

type RouteClass = 'ui' | 'health' | 'entry' | 'events' | 'api'

/** Serves OpenCode to callers whose access has been checked. */
export class Mount {
  readonly #options: MountOptions
  readonly #feeds: EventFeeds

  constructor(options: MountOptions) {
    this.#options = options
    this.#feeds = new EventFeeds(options.links, options.requestTimeoutMs)
  }

  health(path: string): OwnReply {
    return jsonReply(200, {
      healthy: true,
      ...(path === HEALTH_PATH && { version: this.#options.files.openCodeVersion }),
    })
  }

  async serve(visit: Visit, response: ServerResponse): Promise<RouteClass> {
    const kind = this.#classify(visit)
    if (kind === 'ui') await this.#serveUi(visit, response)
    // An open page polls this for ever, which must not keep the agent awake.
    else if (kind === 'health') respond(response, isStopped(visit.collection) ? UNAVAILABLE : this.health(visit.path))
    else if (kind === 'events') this.#serveEvents(visit, response)
    else if (SELF_UPGRADE.test(visit.path)) respond(response, PINNED)
    else await this.#forward(kind, visit, response)
    return kind
  }

  async upgrade(visit: Visit, socket: Duplex, head: Buffer): Promise<OwnReply | undefined> {
    const { collection, request, target, isAllowed, holder } = visit
    const { links, exchanges, requestTimeoutMs } = this.#options
    if (exchanges.isFull(holder)) return TOO_MANY_STREAMS
    const agent = await links
      .reach(collection, 'Terminal')
      .then((link) => dialAgent(link, target, request, requestTimeoutMs))
      .catch((error: unknown) => this.#report(visit, error))
    const end = joinWebSockets(request, socket, head, agent)
    if (!socket.destroyed) socket.once('close', exchanges.add({ kind: 'terminal', holder, isAllowed, end }))
    return undefined
  }

  #classify({ request: { method }, path }: Visit): RouteClass {
    if (method !== 'GET' && method !== 'HEAD') return 'api'
    if (path === HEALTH_PATH || path === API_HEALTH_PATH) return 'health'
    if (!this.#options.files.isOpenCodeApi(path)) return ENTRY.test(path) ? 'entry' : 'ui'
    return method === 'GET' && path.endsWith('/event') ? 'events' : 'api'
  }

  async #serveUi({ base, path, request }: Visit, response: ServerResponse): Promise<void> {
    const { files } = this.#options
    const root = base || UNEDITED_UI
    // Any other path is a route of the single-page app. A missing asset is not.
    const file = files.find(root + path) ?? (path.startsWith('/assets/') ? undefined : files.find(`${root}/index.html`))
    if (file) await files.send(file, request, response)
    else respond(response, NOT_FOUND)
  }

  #serveEvents(visit: Visit, response: ServerResponse): void {
    const { isAllowed, holder } = visit
    const { exchanges } = this.#options
    if (exchanges.isFull(holder)) return respond(response, TOO_MANY_STREAMS)
    if (response.destroyed) return
    openEventStream(response)
    response.once('close', exchanges.add({ kind: 'events', holder, isAllowed, end: () => failEventStream(response) }))
    this.#feeds.join(visit, response).catch((error: unknown) => this.#report(visit, error))
  }

  async #forward(kind: 'entry' | 'api', visit: Visit, response: ServerResponse): Promise<void> {
    const { links, exchanges, requestTimeoutMs } = this.#options
    const { base, collection, request, path, isAllowed } = visit
    const fail = () => respond(response, UNAVAILABLE)
    // At shutdown, requests get time to finish.
    const forget = exchanges.add({ kind: 'request', isAllowed, end: (why) => why === 'access lost' && fail() })
    const use = request.headers[BACKGROUND_HEADER] ? undefined : isLoginCallback(visit) ? 'ProviderLogin' : 'RecentUse'
    let release: (() => void) | undefined
    try {
      if (request.method !== 'GET') await this.#cancelStoppedTask(visit)
      const link = use ? await links.reach(collection, use) : links.current(collection)
      if (!link) return fail()
      release = use && link.hold(use)
      if (kind === 'api') await forwardApiCall(link, visit, response, requestTimeoutMs)
      else {
        const id = await defaultSession(link, collection.dataDir ?? '', requestTimeoutMs)
        respond(response, redirect(`${base}${path.replace(/\/?$/, '/')}${id}`))
      }
    } catch (error) {
      this.#report(visit, error)
      fail()
    } finally {
      release?.()
      forget()
    }
  }

  /** First, or the controller would take the stop for an interruption and go on. The stop is passed on regardless. */
  async #cancelStoppedTask(visit: Visit): Promise<void> {
    const { collection, request, path } = visit
    const { tasks } = this.#options
    const [, aborted, deleted] = STOP.exec(`${request.method ?? ''} ${path}`) ?? []
    const session = aborted ?? deleted
    const task = session && tasks.withSession(collection, session)
    if (task) await tasks.cancel(task).catch((error: unknown) => this.#report(visit, error))
  }

  #report({ collection, request }: Visit, error: unknown): undefined {
    this.#options.log.warn(
      { requestId: requestIdOf(request), runtime: collection.name, cause: messageOf(error) },
      'a request to the agent failed',
    )
  }
}
