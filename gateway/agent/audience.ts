import type { ServerResponse } from 'node:http'
import { sendEvents } from './event-stream.ts'

/** One attachment puts even a quick client this far behind, so only one that stays there is cut off. */
const BEHIND = { bytes: 4 * 1024 * 1024, ms: 60_000 }
/** Each write that waits costs hundreds of bytes besides its own. */
const MAX_WAITING_WRITES = 10_000

/** The clients of one feed. None can hold up the others: one that lags is cut off, and catches up when it reconnects. */
export class Audience {
  readonly clients = new Set<ServerResponse>()
  /** What the slowest had yet to get after the last event. The others wait for the same buffers. */
  unsentBytes = 0
  readonly #behindSince = new WeakMap<ServerResponse, number>()
  /** Since the client last had nothing waiting. */
  readonly #writes = new WeakMap<ServerResponse, number>()

  send(events: Buffer | string): void {
    for (const client of this.clients) sendEvents(client, events)
    // Apart, so that no client's event waits for the books to be kept on the others.
    this.cutOffLaggards(BEHIND.ms)
  }

  cutOffLaggards(afterMs: number): void {
    const now = performance.now()
    this.unsentBytes = 0
    for (const client of this.clients) {
      if (client.writableLength <= BEHIND.bytes) this.#behindSince.delete(client)
      else if (!this.#behindSince.has(client)) this.#behindSince.set(client, now)
      const writes = client.writableLength > 0 ? (this.#writes.get(client) ?? 0) + 1 : 0
      this.#writes.set(client, writes)
      if (writes > MAX_WAITING_WRITES || now - (this.#behindSince.get(client) ?? Infinity) >= afterMs) client.destroy()
      if (!client.destroyed) this.unsentBytes = Math.max(this.unsentBytes, client.writableLength)
    }
  }
}
