import { findSite, type Directory, type Site } from '../directory.ts'
import type { Access } from './access.ts'
import type { Caller } from './caller.ts'

/** With an answer up to 5 s old and a probe that takes up to 5 s, this closes a stream within 20 s of a logout. */
const RECHECK_MS = 10_000

export type Ending = 'access lost' | 'shutdown'

export interface Exchange {
  site: Site
  caller: Caller
  end: (why: Ending) => void
}

/** Streams, terminals and slow requests outlast the check that admitted them, so they are checked again. */
export class OpenExchanges {
  readonly #open = new Set<Exchange>()
  readonly #directory: Directory
  readonly #access: Access
  readonly #timer = setInterval(() => this.#recheck(), RECHECK_MS).unref()

  constructor(directory: Directory, access: Access) {
    this.#directory = directory
    this.#access = access
  }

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
      void this.#isAllowed(exchange).then((allowed) => {
        if (!allowed && this.#open.delete(exchange)) exchange.end('access lost')
      })
    }
  }

  async #isAllowed({ site, caller }: Exchange): Promise<boolean> {
    const current = findSite(this.#directory, caller.hostname)
    return current?.uid === site.uid && (await this.#access.check(current, caller)).answer === 'granted'
  }
}
