// The gateway sends a host's cookies to the ArchiveBox of the runtime that holds it, so a host stays with the
// namespace that first claimed it, even after its runtime is deleted.
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { claimKey, hostClaims, hostnameOf, hostsName, isWithin, type HostClaim } from '../../lib/hosts.ts'
import { AgentRuntimes, ConfigMaps, Namespaces } from '../../lib/kubernetes/resources.ts'
import type { Cluster } from '../cluster.ts'
import { Blocked } from './outcome.ts'

/** ArchiveBox's own subdomains, which a second collection cannot take even within the namespace. */
const ROLE = /^(admin|api|web)\./

interface Application extends PromiseWithResolvers<undefined> {
  claim: HostClaim
}

/** All claims are in one record. Those that come while it is being written go into its next write together. */
export class HostClaims {
  readonly #cluster: Cluster
  readonly #record: { namespace: string; name: string }
  readonly #waiting: Application[] = []

  constructor(cluster: Cluster) {
    this.#cluster = cluster
    this.#record = { namespace: cluster.config.namespace, name: hostsName(cluster.config.release) }
  }

  async claim({ metadata: { namespace, name }, status }: AgentRuntime, baseUrl: string): Promise<void> {
    const host = hostnameOf(new URL(baseUrl))
    const holdsIt = (claim: HostClaim) => claim.host === host && claim.namespace === namespace && claim.runtime === name
    // Only a runtime's first reconcile has to check that its namespace is still the one on record.
    if (status?.archivebox?.baseUrl === baseUrl && hostClaims(this.#cluster.hosts.get(this.#record)).some(holdsIt))
      return
    const claim = { host, namespace, namespaceUid: (await this.#uidOf(namespace)) ?? '', runtime: name }
    const application = { claim, ...Promise.withResolvers<undefined>() }
    this.#waiting.push(application)
    void this.#cluster.inTurn('hosts', async () => {
      const batch = this.#waiting.splice(0)
      if (batch.length > 0)
        await this.#decide(batch).catch((error: unknown) => batch.forEach(({ reject }) => reject(error)))
    })
    await application.promise
  }

  async #uidOf(name: string): Promise<string | undefined> {
    return (await this.#cluster.api.get(Namespaces, { name }))?.metadata.uid
  }

  async #decide(batch: Application[]): Promise<void> {
    const { api, hosts } = this.#cluster
    const record =
      (await api.get(ConfigMaps, this.#record)) ?? (await api.create(ConfigMaps, { metadata: this.#record }))
    let claims = hostClaims(record)
    for (const { claim, reject } of batch)
      claims = await this.#admit(claim, claims).catch((error: unknown) => (reject(error), claims))
    if (claims !== hostClaims(record)) {
      const data = Object.fromEntries(claims.map((claim) => [claimKey(claim.host), JSON.stringify(claim)]))
      hosts.put(await api.replace(ConfigMaps, { ...record, data }))
    }
    for (const { resolve } of batch) resolve(undefined)
  }

  /** The claims with this one, and without those that it replaces. */
  async #admit(wanted: HostClaim, claims: HostClaim[]): Promise<HostClaim[]> {
    const { host, namespace, runtime } = wanted
    const lapsed = new Set<HostClaim>()
    for (const claim of claims.filter((claim) => isWithin(host, claim.host) || isWithin(claim.host, host))) {
      if ((await this.#uidOf(claim.namespace)) !== claim.namespaceUid) {
        lapsed.add(claim)
      } else if (claim.namespace !== namespace) {
        const patch = JSON.stringify({ data: { [claimKey(claim.host)]: null } })
        throw new Blocked(
          'HostTaken',
          `${claim.host} and its subdomains belong to another namespace. Use another host, or have a cluster administrator ` +
            `release it: kubectl -n ${this.#record.namespace} patch configmap ${this.#record.name} -p '${patch}'`,
        )
      } else if (claim.runtime !== runtime && claim.host.replace(ROLE, '') === host.replace(ROLE, '')) {
        if (await this.#isInUse(claim))
          throw new Blocked(
            'HostTaken',
            `AgentRuntime "${claim.runtime}" already serves ${claim.host}. Give each collection a host of its own.`,
          )
        lapsed.add(claim)
      }
    }
    return [...claims.filter((claim) => !lapsed.has(claim) && claim.host !== host), wanted]
  }

  async #isInUse(claim: HostClaim): Promise<boolean> {
    const holder = await this.#cluster.api.get(AgentRuntimes, { namespace: claim.namespace, name: claim.runtime })
    if (!holder) return false
    // A holder with no status yet has only just made its claim.
    if (!holder.status) return true
    const baseUrl = holder.status.archivebox?.baseUrl
    const isCurrent = holder.status.observedGeneration === holder.metadata.generation
    return !isCurrent || (baseUrl !== undefined && hostnameOf(new URL(baseUrl)) === claim.host)
  }
}
