/** An event can carry a whole attachment. */
const MAX_EVENT_BYTES = 64 * 1024 * 1024
const MAX_COLLECTION_BYTES = 2 * MAX_EVENT_BYTES

/** One feed's share. */
export interface Share {
  /** States what the feed now holds: the start of an event, and what its slowest client has yet to get. False if that is too much. */
  resize(unfinished: number, unsent: number): boolean
}

/** Keeps one agent, which decides what its streams carry, from taking the memory that all collections share. */
export class EventMemory {
  readonly #totals = new Map<string, number>()

  shareOf(collection: string): Share {
    let own = 0
    return {
      resize: (unfinished, unsent) => {
        const growth = unfinished + unsent - own
        const total = (this.#totals.get(collection) ?? 0) + growth
        own += growth
        if (total > 0) this.#totals.set(collection, total)
        else this.#totals.delete(collection)
        return unfinished <= MAX_EVENT_BYTES && (own === 0 || total <= MAX_COLLECTION_BYTES)
      },
    }
  }
}
