import { LRUCache } from 'lru-cache'

/** Spaces the starts of agent pods across the fleet, in order of asking. A second's worth may start at once. */
export class StartLimit {
  readonly #gapMs: number
  readonly #turns = new LRUCache<string, number>({ max: 100_000 })
  #nextTurn = -Infinity

  constructor(perSecond: number) {
    this.#gapMs = 1000 / perSecond
  }

  /** The milliseconds until this runtime's turn. At 0, the turn has been taken. */
  wait(key: string, now = performance.now()): number {
    let turn = this.#turns.get(key)
    // A turn that was never taken up has lapsed.
    if (turn === undefined || turn < now - 60_000) {
      turn = Math.max(this.#nextTurn, now - Math.max(0, 1000 - this.#gapMs))
      this.#nextTurn = turn + this.#gapMs
    }
    if (turn > now) this.#turns.set(key, turn)
    else this.#turns.delete(key)
    return Math.max(0, Math.ceil(turn - now))
  }
}
