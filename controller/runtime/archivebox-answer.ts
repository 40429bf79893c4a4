import type { Dispatcher } from 'undici'
import { RUNTIME_LABEL } from '../../crds/names.ts'
import { probeAccess } from '../../lib/access-probe.ts'
import { Blocked, SOON_MS, waiting, type Outcome } from './outcome.ts'

export type Answer = { reachable: true; subdomains: boolean } | { reachable: false; outcome: Outcome }

/** Asks as an anonymous visitor, which shows whether the agent is switched on and where the admin is served. */
export async function askArchiveBox(origin: string, baseUrl: string | undefined, network: Dispatcher): Promise<Answer> {
  const { host, hostname, protocol } = new URL(baseUrl ?? origin)
  const ask = (host: string) => probeAccess(network, { origin, host, scheme: protocol.slice(0, -1) })
  let verdict = await ask(host)
  const admin = verdict.answer === 'elsewhere' ? new URL(verdict.origin) : undefined
  const subdomains = admin?.hostname === `admin.${hostname}`
  // With no URL there is none to disagree with. That host is only asked about, and never routed.
  if (admin && (subdomains || !baseUrl)) verdict = await ask(admin.host)

  switch (verdict.answer) {
    case 'anonymous':
      return { reachable: true, subdomains }
    case 'disabled':
      throw new Blocked(
        'AgentDisabled',
        `The agent is switched off in ArchiveBox. Give its pod template the label ${RUNTIME_LABEL}, or set OPENCODE_ENABLED=true; ` +
          'its stored configuration must not say otherwise, and a PLUGINS list must name opencode.',
      )
    case 'forbidden':
      throw new Blocked(
        'AgentDisabled',
        "ArchiveBox's SERVER_SECURITY_MODE switches its admin off, and the agent with it.",
      )
    case 'elsewhere':
      throw new Blocked(
        'UrlMismatch',
        `ArchiveBox serves its admin at ${verdict.origin}, not under ${baseUrl ?? origin}. Set spec.archivebox.url to its BASE_URL.`,
      )
    case 'granted':
    case 'unknown': {
      const detail = verdict.answer === 'unknown' ? verdict.detail : 'it admits anonymous visitors'
      const message =
        `ArchiveBox at ${origin} gave no usable answer for host ${host} (${detail}). It may be starting; ` +
        "if not, check its ALLOWED_HOSTS and that network policies admit the operator's namespace."
      return { reachable: false, outcome: waiting('ArchiveBoxUnreachable', message, SOON_MS) }
    }
  }
}
