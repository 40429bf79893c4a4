/** With an answer up to 5 s old and a probe that takes up to 5 s, this closes a stream within 20 s of a logout. */
const RECHECK_MS = 10_000

export type Ending = 'access lost' | 'shutdown'

export interface Exchange {
  isAllowed: () => Promise<boolean>
  end: (why: Ending) => void
}

/** Streams, terminals and slow requests outlast the check that admitted them, so they are checked again. */
export class OpenExchanges {
  readonly #open = new Set<Exchange>()
  readonly #timer = setInterval(() => this.#recheck(), RECHECK_MS).unref()

  get size(): number {
    return this.#open.size
  }

  /** Gives the function to call when the exchange is over. */
  add(exchange: Exchange): () => void {
    this.#open.add(exchange)
    return () => this.#open.delete(exchange)
  }

  shutDown(): void {
    clearInterval(this.#timer)
    for (const { end } of this.#open) end('shutdown')
  }

  #recheck(): void {
    for (const exchange of this.#open) {
      void exchange.isAllowed().then((allowed) => {
        if (!allowed && this.#open.delete(exchange)) exchange.end('access lost')
      })
    }
  }
}
