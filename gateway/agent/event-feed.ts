import type { IncomingHttpHeaders, ServerResponse } from 'node:http'
import { setTimeout } from 'node:timers/promises'
import type { Collection } from '../directory.ts'
import type { AgentLink } from './agent-link.ts'
import type { AgentLinks } from './agent-links.ts'
import { Audience } from './audience.ts'
import type { Share } from './event-memory.ts'
import { failEventStream, sendEvents } from './event-stream.ts'
import { headersToAgent } from './headers.ts'
import { WholeEvents } from './whole-events.ts'

/** As OpenCode's own. */
const HEARTBEAT_MS = 10_000
const RECONNECT_MS = 100

export interface FeedOptions {
  links: AgentLinks
  collection: Collection
  target: string
  headers: IncomingHttpHeaders
  /** Undefined for a stream that ends with its connection to the agent. */
  heartbeat: string | undefined
  timeoutMs: number
  memory: Share
}

class BadReply extends Error {}

/** One of OpenCode's event streams, for all of its clients. They stay connected while the agent sleeps, and do not wake it. */
export class EventFeed {
  readonly over = new AbortController()
  readonly #options: FeedOptions
  readonly #audience = new Audience()
  /** The event that opened the connection to the agent, while there is one. */
  #greeting: Buffer | undefined

  constructor(options: FeedOptions) {
    this.#options = options
  }

  add(client: ServerResponse): void {
    const { clients } = this.#audience
    clients.add(client)
    client.once('close', () => clients.delete(client) && clients.size === 0 && this.over.abort())
    if (this.#greeting) sendEvents(client, this.#greeting)
  }

  /** Ends the clients' streams when it is over. Rejects with the cause if that was a failure. */
  async run(): Promise<void> {
    const { heartbeat = ': heartbeat\n\n' } = this.#options
    const timer = setInterval(() => this.#greeting ?? this.#audience.send(heartbeat), HEARTBEAT_MS)
    try {
      await this.#follow()
      for (const client of this.#audience.clients) client.end()
    } catch (error) {
      for (const client of this.#audience.clients) failEventStream(client)
      throw error
    } finally {
      clearInterval(timer)
      this.#options.memory.resize(0, 0)
      this.over.abort()
    }
  }

  async #follow(): Promise<void> {
    const { links, collection, heartbeat } = this.#options
    const isOver = () => this.over.signal.aborted
    while (!isOver()) {
      const link = links.current(collection)
      if (!link || !(await link.lease(undefined))) {
        await links.changed(HEARTBEAT_MS)
        continue
      }
      try {
        await this.#read(link)
        if (!heartbeat) return
      } catch (error) {
        if (!isOver() && (error instanceof BadReply || !heartbeat)) throw error
      }
      this.#greeting = undefined
      this.#options.memory.resize(0, 0)
      await setTimeout(RECONNECT_MS)
    }
  }

  async #read({ pool, pod }: AgentLink): Promise<void> {
    const { target, headers, timeoutMs, memory } = this.#options
    const reply = await pool.request({
      path: target,
      method: 'GET',
      headers: { ...headersToAgent(headers, pod), 'accept-encoding': 'identity', 'content-length': undefined },
      headersTimeout: timeoutMs,
      bodyTimeout: 0,
      signal: this.over.signal,
    })
    if (reply.statusCode !== 200 || !String(reply.headers['content-type']).startsWith('text/event-stream')) {
      reply.body.on('error', () => undefined).destroy()
      throw new BadReply(`The agent answered a stream request with status ${reply.statusCode}.`)
    }
    const whole = new WholeEvents()
    const fits = () => memory.resize(whole.heldBytes, this.#audience.unsentBytes + (this.#greeting?.length ?? 0))
    for await (const chunk of reply.body as AsyncIterable<Buffer>) {
      const events = whole.add(chunk)
      if (events) {
        this.#greeting ??= Buffer.from(events.subarray(0, events.indexOf('\n\n') + 2))
        this.#audience.send(events)
      }
      if (fits()) continue
      this.#audience.cutOffLaggards(0)
      if (!fits()) throw new BadReply("The agent's events are over the size limit.")
    }
  }
}
