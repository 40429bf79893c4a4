import type { ServerResponse } from 'node:http'
import type { AgentLinks } from './agent-links.ts'
import { EventFeed } from './event-feed.ts'
import { EventMemory } from './event-memory.ts'
import type { Visit } from './visit.ts'

const beat = { type: 'server.heartbeat', properties: {} }
/** The streams that replay nothing, and so can be shared and joined up across pods. */
const HEARTBEATS = new Map([
  ['/global/event', `data: ${JSON.stringify({ payload: beat })}\n\n`],
  ['/event', `data: ${JSON.stringify(beat)}\n\n`],
  ['/api/event', ': heartbeat\n\n'],
])

/** Gives clients that ask for the same stream the same feed. */
export class EventFeeds {
  readonly #shared = new Map<string, EventFeed>()
  readonly #memory = new EventMemory()
  readonly #links: AgentLinks
  readonly #timeoutMs: number

  constructor(links: AgentLinks, timeoutMs: number) {
    this.#links = links
    this.#timeoutMs = timeoutMs
  }

  /** A feed's failure rejects only for the client that opened it, so that it is reported once. */
  async join({ collection, request: { headers }, path, target }: Visit, client: ServerResponse): Promise<void> {
    const heartbeat = HEARTBEATS.get(path)
    const scope = Object.entries(headers).filter(([name]) => name.startsWith('x-opencode-'))
    const key = JSON.stringify([collection.uid, target, scope])
    const shared = this.#shared.get(key)
    if (shared) return shared.add(client)

    const feed = new EventFeed({
      links: this.#links,
      collection,
      target,
      headers,
      heartbeat,
      timeoutMs: this.#timeoutMs,
      memory: this.#memory.shareOf(collection.uid),
    })
    if (heartbeat) {
      this.#shared.set(key, feed)
      feed.over.signal.addEventListener('abort', () => this.#shared.delete(key))
    }
    feed.add(client)
    await feed.run()
  }
}
