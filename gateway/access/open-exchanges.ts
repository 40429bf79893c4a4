/** With an answer up to 5 s old and a probe that takes up to 5 s, this closes a stream within 20 s of a logout. */
const RECHECK_MS = 10_000
/** Event streams, terminals and previews, on one replica. */
export const MAX_STREAMS = { ofLogin: 500, inAll: 20_000 }

export type Ending = 'access lost' | 'shutdown'

export const EXCHANGE_KINDS = ['request', 'events', 'terminal', 'preview', 'takeover'] as const

export interface Exchange {
  kind: (typeof EXCHANGE_KINDS)[number]
  /** Whose limit it counts against. Requests count against none. */
  holder?: string
  isAllowed: () => Promise<boolean>
  end: (why: Ending) => void
}

/** Streams, terminals and slow requests outlast the check that admitted them, so they are checked again. */
export class OpenExchanges {
  readonly #open = new Set<Exchange>()
  readonly #held = new Map<string, number>()
  readonly #timer = setInterval(() => this.#recheck(), RECHECK_MS).unref()

  get all(): Iterable<Exchange> {
    return this.#open
  }

  isFull(holder: string): boolean {
    return (this.#held.get(holder) ?? 0) >= MAX_STREAMS.ofLogin || this.#open.size >= MAX_STREAMS.inAll
  }

  /** Gives the function to call when the exchange is over. */
  add(exchange: Exchange): () => void {
    this.#open.add(exchange)
    this.#count(exchange, 1)
    return () => this.#remove(exchange)
  }

  shutDown(): void {
    clearInterval(this.#timer)
    for (const { end } of this.#open) end('shutdown')
  }

  #remove(exchange: Exchange): boolean {
    const wasOpen = this.#open.delete(exchange)
    if (wasOpen) this.#count(exchange, -1)
    return wasOpen
  }

  #count({ holder }: Exchange, change: number): void {
    if (holder === undefined) return
    const count = (this.#held.get(holder) ?? 0) + change
    if (count > 0) this.#held.set(holder, count)
    else this.#held.delete(holder)
  }

  #recheck(): void {
    for (const exchange of this.#open) {
      void exchange.isAllowed().then((allowed) => {
        if (!allowed && this.#remove(exchange)) exchange.end('access lost')
      })
    }
  }
}
