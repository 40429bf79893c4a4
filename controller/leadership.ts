import { V1MicroTime, type V1Lease } from '@kubernetes/client-node'
import { ignoring, type Kubernetes } from '../lib/kubernetes/client.ts'
import { Leases, type Reference, type Stored } from '../lib/kubernetes/resources.ts'
import type { Logger } from '../lib/log.ts'
import { pause } from '../lib/program.ts'

export const leaseName = (release: string): string => `${release}-controller`

export interface LeadershipOptions {
  kubernetes: Kubernetes
  lease: Reference
  identity: string
  leaseSeconds: number
  log: Logger
}

/**
 * Leader election on a Lease. Only this process's monotonic clock is used: a candidate takes over once it has
 * seen the Lease unchanged for its whole duration, and a leader stands down a third of that earlier.
 */
export class Leadership {
  readonly #options: LeadershipOptions
  #leadsUntil = 0
  #seen = { version: '', at: 0 }

  constructor(options: LeadershipOptions) {
    this.#options = options
  }

  /** Read from the clock, so it is already false when a frozen leader comes back. */
  get leading(): boolean {
    return performance.now() < this.#leadsUntil
  }

  /** Campaigns until the signal aborts, calling `onElected` at the start of each term. */
  async run(signal: AbortSignal, onElected: () => void): Promise<void> {
    const { leaseSeconds, log } = this.#options
    while (!signal.aborted) {
      const attempted = performance.now()
      try {
        if (await this.#acquire()) {
          const wasLeading = this.leading
          this.#leadsUntil = attempted + leaseSeconds * 1000 * (2 / 3)
          if (!wasLeading) onElected()
        } else {
          this.#leadsUntil = 0
        }
      } catch (error) {
        log.warn({ err: error }, 'could not reach the lease')
      }
      await pause((leaseSeconds * 1000) / 7, signal)
    }
  }

  /** Lets another replica take over at once. Call it after the last write. */
  async release(): Promise<void> {
    const { kubernetes, lease, identity } = this.#options
    this.#leadsUntil = 0
    const current = await kubernetes.get(Leases, lease)
    if (current?.spec?.holderIdentity !== identity) return
    await kubernetes.replace(Leases, { ...current, spec: { ...current.spec, holderIdentity: '' } }).catch(ignoring(409))
  }

  async #acquire(): Promise<boolean> {
    const { kubernetes, lease, identity, leaseSeconds } = this.#options
    const current = await kubernetes.get(Leases, lease)
    const now = new V1MicroTime()
    const ours = { holderIdentity: identity, leaseDurationSeconds: leaseSeconds, renewTime: now }
    if (!current) {
      const spec = { ...ours, acquireTime: now }
      return (await kubernetes.create(Leases, { metadata: lease, spec }).catch(ignoring(409))) !== undefined
    }
    const renewing = current.spec?.holderIdentity === identity
    if (!renewing && !this.#isFree(current)) return false
    const takeover = { acquireTime: now, leaseTransitions: (current.spec?.leaseTransitions ?? 0) + 1 }
    const spec = { ...current.spec, ...ours, ...(!renewing && takeover) }
    return (await kubernetes.replace(Leases, { ...current, spec }).catch(ignoring(409))) !== undefined
  }

  #isFree({ metadata, spec }: Stored<V1Lease>): boolean {
    if (!spec?.holderIdentity) return true
    const version = metadata.resourceVersion ?? ''
    if (version !== this.#seen.version) this.#seen = { version, at: performance.now() }
    return performance.now() - this.#seen.at > (spec.leaseDurationSeconds ?? 0) * 1000
  }
}
