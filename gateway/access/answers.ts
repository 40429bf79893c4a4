import { LRUCache } from 'lru-cache'
import type { Site } from '../directory.ts'
import { BY_CREDENTIAL, ProbeLimit } from './probe-limit.ts'

/** Counted from when the probe is sent. */
export const ANSWER_LIFETIME_MS = 5000
export const FAILURE_LIFETIME_MS = 500

/** The gateway's own answer: ArchiveBox was not asked. */
export interface Limited {
  answer: 'limited'
}

/** What ArchiveBox has lately said about credentials of one kind. Each has at most one probe in flight. */
export class Answers<Verdict extends { answer: string }> {
  readonly #known = new LRUCache<string, Promise<Verdict>>({
    ...BY_CREDENTIAL,
    ttl: ANSWER_LIFETIME_MS,
    ttlResolution: 0,
  })
  readonly #limit = new ProbeLimit()

  /** `credential` names the site too. A probe that fails gives the answer `unknown`, and never rejects. */
  about(site: Site, credential: string, probe: () => Promise<Verdict>): Promise<Verdict | Limited> {
    const known = this.#known.get(credential)
    if (known) return known
    const settle = this.#limit.admit(site.uid, credential)
    if (!settle) return Promise.resolve({ answer: 'limited' })
    const verdict = probe().then((found) => {
      settle(found.answer === 'granted')
      if (found.answer === 'unknown') this.#known.set(credential, Promise.resolve(found), { ttl: FAILURE_LIFETIME_MS })
      return found
    })
    this.#known.set(credential, verdict)
    return verdict
  }
}
