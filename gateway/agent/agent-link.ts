import { setTimeout } from 'node:timers/promises'
import { buildConnector, Pool, type Dispatcher } from 'undici'
import type { AgentPod } from '../../lib/agent-pod.ts'
import { askSupervisor, LEASE_MS, type Use } from '../../lib/agent-protocol.ts'

/** How long a request waits for an agent that is waking or starting. */
export const HOLD_MS = 60_000
const POLL_MS = 25
/** A lease is renewed in good time, and is not relied on to its very end. */
const RENEW_MS = LEASE_MS * 0.3
const TRUST_MS = LEASE_MS * 0.7
const connect = buildConnector({ timeout: 5000, keepAliveInitialDelay: 15_000 })

interface Lease {
  takenAt: number
  /** Requests in flight. */
  holders: number
  asking?: Promise<boolean> | undefined
}

/**
 * The connections to one agent pod. Each is opened only after the pod's supervisor has said that OpenCode serves:
 * OpenCode never answers what it receives just after it starts, and the address may be another pod's by now.
 */
export class AgentLink {
  readonly pod: AgentPod
  readonly pool: Pool
  readonly #network: Dispatcher
  /** That of no use is for asking whether OpenCode serves, and keeps nothing awake. */
  readonly #leases = new Map<Use | undefined, Lease>()
  readonly #renewal = setInterval(() => this.#renewHeld(), RENEW_MS).unref()

  constructor(pod: AgentPod, network: Dispatcher) {
    this.pod = pod
    this.#network = network
    this.pool = new Pool(pod.openCode, {
      connect: (options, callback) => {
        this.#renew(undefined).then(
          (serves) => (serves ? connect(options, callback) : callback(new Error("The agent's pod is leaving."), null)),
          (error: unknown) => callback(error as Error, null),
        )
      },
    })
  }

  /** Whether OpenCode is known to serve, and will not go to sleep in the next second or so. */
  hasLease(use: Use): boolean {
    const age = performance.now() - this.#leaseFor(use).takenAt
    if (age > RENEW_MS && age <= TRUST_MS) this.#renew(use).catch(() => undefined)
    return age <= TRUST_MS
  }

  /** The same, but asks if need be. False if this pod is leaving. */
  async lease(use: Use | undefined): Promise<boolean> {
    return (use !== undefined && this.hasLease(use)) || this.#renew(use)
  }

  /** Keeps the lease running until the function that this gives is called. */
  hold(use: Use): () => void {
    const lease = this.#leaseFor(use)
    lease.holders++
    return () => lease.holders--
  }

  /** Requests in flight may still finish. */
  close(): void {
    clearInterval(this.#renewal)
    void this.pool.close()
  }

  #leaseFor(use: Use | undefined): Lease {
    const lease = this.#leases.get(use) ?? { takenAt: -Infinity, holders: 0 }
    this.#leases.set(use, lease)
    return lease
  }

  #renewHeld(): void {
    for (const [use, { holders }] of this.#leases) if (holders > 0) this.#renew(use).catch(() => undefined)
  }

  /** Callers that overlap share one wait. */
  #renew(use: Use | undefined): Promise<boolean> {
    const lease = this.#leaseFor(use)
    return (lease.asking ??= this.#ask(use, lease).finally(() => (lease.asking = undefined)))
  }

  async #ask(use: Use | undefined, lease: Lease): Promise<boolean> {
    const deadline = performance.now() + HOLD_MS
    while (!this.pool.closed) {
      const askedAt = performance.now()
      const { health } = (await askSupervisor(this.#network, this.pod, use)) ?? {}
      lease.takenAt = health === 'Ready' ? askedAt : -Infinity
      if (health === 'Ready' || health === 'Leaving') return health === 'Ready'
      if ((health ?? 'Starting') !== 'Starting' || askedAt > deadline)
        throw new Error(`The agent is not ready: ${health ?? 'no answer'}.`)
      await setTimeout(POLL_MS)
    }
    return false
  }
}
