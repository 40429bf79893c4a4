import { LEASE_MS, type AwakeReason, type Use } from '../lib/agent-protocol.ts'

export type Departure = 'asleep' | 'retired'

/**
 * The one party that decides when the agent's pod leaves. Whoever sends OpenCode work first takes a short lease here,
 * and none is granted once the decision has been made, so no request is ever sent to a pod that is leaving.
 */
export class Wakefulness {
  /** The pod is to be replaced as soon as it has nothing in progress. */
  retiring = false
  departure: Departure | undefined
  readonly #idleMs: number
  readonly #leases = new Map<Use, number>()
  #work: AwakeReason[] = []
  #lastActive: number

  constructor(idleMs: number, now: number) {
    this.#idleMs = idleMs
    this.#lastActive = now
  }

  lease(use: Use, now: number): void {
    if (this.departure) return
    this.#leases.set(use, now + LEASE_MS)
    this.#lastActive = now
  }

  /** `work` is what was in progress at `since`. A lease that was running then may have brought more. */
  observe(work: AwakeReason[], since: number): Departure | undefined {
    this.#work = work
    if (work.length > 0) this.#lastActive = Math.max(this.#lastActive, since)
    if (this.#inProgress(since).length > 0) return undefined
    if (this.retiring) return (this.departure = 'retired')
    return since - this.#lastActive >= this.#idleMs ? (this.departure = 'asleep') : undefined
  }

  awakeFor(now: number): AwakeReason[] {
    const reasons = this.#inProgress(now)
    return reasons.length > 0 ? reasons : [this.#idleMs === Infinity ? 'NeverSleeps' : 'RecentUse']
  }

  #inProgress(now: number): AwakeReason[] {
    const leased = [...this.#leases].filter(([, until]) => until > now).map(([use]) => use)
    return [...new Set([...this.#work, ...leased])].sort()
  }
}
