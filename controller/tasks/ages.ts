import { LRUCache } from 'lru-cache'

/** How long each session has been seen in one state. It is all that the dispatcher keeps in memory. */
export class Ages {
  readonly #seen = new LRUCache<string, { state: string; since: number }>({
    max: 100_000,
    ttl: 60_000,
    updateAgeOnGet: true,
  })

  /** In milliseconds. It is 0 for a state that is new. */
  of(sessionId: string, state: string): number {
    const seen = this.#seen.get(sessionId)
    if (seen?.state === state) return performance.now() - seen.since
    this.#seen.set(sessionId, { state, since: performance.now() })
    return 0
  }
}
