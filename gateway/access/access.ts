import type { Dispatcher } from 'undici'
import { probeAccess, type Verdict } from '../../lib/access-probe.ts'
import type { Logger } from '../../lib/log.ts'
import type { Metrics } from '../../lib/metrics.ts'
import { LOGIN_PAGE } from '../../lib/routes.ts'
import type { Site } from '../directory.ts'
import { FORBIDDEN, NOT_FOUND, redirect, TOO_MANY_CHECKS, UNAVAILABLE, type OwnReply } from '../replies.ts'
import { Answers, type Limited } from './answers.ts'
import type { Caller } from './caller.ts'

export type Decision = Verdict | Limited

/** Asks ArchiveBox who may use the agent. The gateway has no opinion of its own, except that no answer means no. */
export class Access {
  readonly #answers = new Answers<Verdict>()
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
    return this.#answers.about(site, caller.holder, async () => {
      const verdict = await this.#ask(site, caller)
      if (verdict.answer === 'unknown')
        this.#log.warn({ runtime: site.name, detail: verdict.detail }, 'ArchiveBox gave no answer to an access check')
      this.#count(verdict.answer)
      return verdict
    })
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
export function refusalFor(verdict: Exclude<Decision, { answer: 'granted' }>, url: string): OwnReply {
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
