import { LRUCache } from 'lru-cache'

/** For one collection, on one replica. */
const FAILED_CHECKS = { burst: 100, perSecond: 10 }
const KNOWN_MS = 24 * 3_600_000

/** The bounds of a cache whose keys are what strangers send. */
export const BY_CREDENTIAL = {
  max: 10_000,
  maxSize: 8_000_000,
  sizeCalculation: (_: unknown, key: string) => key.length,
}

/**
 * Each made-up cookie or key costs ArchiveBox a request, so checks of new credentials have an allowance, which only a
 * failure uses up. Credentials that have passed before are always checked, so a flood locks out nobody who is at work.
 */
export class ProbeLimit {
  readonly #allowances = new LRUCache<string, { left: number; at: number }>({ max: 10_000 })
  readonly #passed = new LRUCache<string, true>({ ...BY_CREDENTIAL, ttl: KNOWN_MS })

  /** Undefined if this credential may not be checked now; else the function to call with the result. */
  admit(site: string, credential: string, now = performance.now()): ((passed: boolean) => void) | undefined {
    const allowance = this.#allowances.get(site) ?? { left: FAILED_CHECKS.burst, at: now }
    this.#allowances.set(site, allowance)
    allowance.left = Math.min(
      FAILED_CHECKS.burst,
      allowance.left + ((now - allowance.at) / 1000) * FAILED_CHECKS.perSecond,
    )
    allowance.at = now
    const charge = this.#passed.has(credential) ? 0 : 1
    if (allowance.left < charge) return undefined
    allowance.left -= charge
    return (passed) => {
      if (!passed) return
      allowance.left += charge
      this.#passed.set(credential, true)
    }
  }
}
