import { LRUCache } from 'lru-cache'
import type { Dispatcher } from 'undici'
import { probeAccess, type Verdict } from '../../lib/access-probe.ts'
import type { Logger } from '../../lib/log.ts'
import type { Metrics } from '../../lib/metrics.ts'
import { LOGIN_PAGE } from '../../lib/routes.ts'
import type { Site } from '../directory.ts'
import { FORBIDDEN, NOT_FOUND, redirect, TOO_MANY_CHECKS, UNAVAILABLE, type Refusal } from '../replies.ts'
import type { Caller } from './caller.ts'
import { ProbeLimit } from './probe-limit.ts'

/** `limited` is the gateway's own answer: ArchiveBox was not asked. */
export type Decision = Verdict | { answer: 'limited' }

/** Counted from when the probe is sent. */
export const ANSWER_LIFETIME_MS = 5000
const FAILURE_LIFETIME_MS = 500

/** Asks ArchiveBox who may use the agent. The gateway has no opinion of its own, except that no answer means no. */
export class Access {
  readonly #answers = new LRUCache<string, Promise<Verdict>>({
    ttl: ANSWER_LIFETIME_MS,
    ttlResolution: 0,
    max: 10_000,
    maxSize: 8_000_000,
    sizeCalculation: (_, key) => key.length,
  })
  readonly #limit = new ProbeLimit()
  readonly #network: Dispatcher
  readonly #log: Logger
  readonly #count: (answer: Verdict['answer']) => void

  constructor(network: Dispatcher, metrics: Metrics, log: Logger) {
    this.#network = network
    this.#log = log
    const probes = metrics.counter('access_probes_total', "ArchiveBox's answers to access checks.", ['answer'])
    this.#count = (answer) => probes.inc({ answer })
  }

  check(site: Site, caller: Caller): Promise<Decision> {
    const key = caller.holder
    const known = this.#answers.get(key)
    if (known) return known
    const settle = this.#limit.admit(site.uid, key)
    if (!settle) return Promise.resolve({ answer: 'limited' })
    const answer = this.#ask(site, caller).then((verdict) => {
      settle(verdict.answer === 'granted')
      if (verdict.answer === 'unknown') {
        this.#log.warn({ runtime: site.name, detail: verdict.detail }, 'ArchiveBox gave no answer to an access check')
        this.#answers.set(key, Promise.resolve(verdict), { ttl: FAILURE_LIFETIME_MS })
      }
      this.#count(verdict.answer)
      return verdict
    })
    this.#answers.set(key, answer)
    return answer
  }

  async #ask(site: Site, { host, hostname, credentials }: Caller): Promise<Verdict> {
    const verdict = await probeAccess(this.#network, {
      origin: site.archivebox,
      host,
      scheme: site.scheme,
      credentials,
    })
    if (verdict.answer !== 'granted') return verdict
    if (Object.keys(credentials).length === 0) return { answer: 'unknown', detail: 'it admits anonymous visitors' }
    // On other subdomains ArchiveBox may replay captures, where a 200 can be an archived page at that path.
    return hostname === site.hostname || hostname === `admin.${site.hostname}` ? verdict : { answer: 'forbidden' }
  }
}

/** What the stock plugin would send for this verdict on this URL. */
export function refusalFor(verdict: Exclude<Decision, { answer: 'granted' }>, url: string): Refusal {
  switch (verdict.answer) {
    case 'disabled':
      return NOT_FOUND
    case 'anonymous':
      return redirect(`${LOGIN_PAGE}?next=${encodeURIComponent(url).replaceAll('%2F', '/')}`)
    case 'elsewhere':
      return redirect(verdict.origin + url)
    case 'forbidden':
      return FORBIDDEN
    case 'limited':
      return TOO_MANY_CHECKS
    case 'unknown':
      return UNAVAILABLE
  }
}
