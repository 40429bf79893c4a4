// The gateway sends a host's cookies to the ArchiveBox of the runtime that holds it, so a host stays with the
// namespace that first claimed it, even after its runtime is deleted.
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { claimKey, hostClaims, hostnameOf, hostsName, isWithin, type HostClaim } from '../../lib/hosts.ts'
import { AgentRuntimes, ConfigMaps, Namespaces } from '../../lib/kubernetes/resources.ts'
import type { Cluster } from '../cluster.ts'
import { Blocked } from './outcome.ts'

/** ArchiveBox's own subdomains, which a second collection cannot take even within the namespace. */
const ROLE = /^(admin|api|web)\./

export async function claimHost(runtime: AgentRuntime, baseUrl: string, cluster: Cluster): Promise<void> {
  const { namespace, name } = runtime.metadata
  const host = hostnameOf(new URL(baseUrl))
  const metadata = { namespace: cluster.config.namespace, name: hostsName(cluster.config.release) }
  const holdsIt = (claim: HostClaim) => claim.host === host && claim.namespace === namespace && claim.runtime === name
  // Only a runtime's first reconcile has to check that its namespace is still the one on record.
  if (runtime.status?.archivebox?.baseUrl === baseUrl && hostClaims(cluster.hosts.get(metadata)).some(holdsIt)) return

  await cluster.inTurn('hosts', async () => {
    const record = (await cluster.api.get(ConfigMaps, metadata)) ?? (await cluster.api.create(ConfigMaps, { metadata }))
    const namespaceUid = async (name: string) => (await cluster.api.get(Namespaces, { name }))?.metadata.uid
    const data = new Map(Object.entries(record.data ?? {}))
    for (const claim of hostClaims(record)) {
      if (!isWithin(host, claim.host) && !isWithin(claim.host, host)) continue
      if ((await namespaceUid(claim.namespace)) !== claim.namespaceUid) {
        data.delete(claimKey(claim.host))
      } else if (claim.namespace !== namespace) {
        const patch = JSON.stringify({ data: { [claimKey(claim.host)]: null } })
        throw new Blocked(
          'HostTaken',
          `${claim.host} and its subdomains belong to another namespace. Use another host, or have a cluster administrator ` +
            `release it: kubectl -n ${metadata.namespace} patch configmap ${metadata.name} -p '${patch}'`,
        )
      } else if (claim.runtime !== name && claim.host.replace(ROLE, '') === host.replace(ROLE, '')) {
        if (await isInUse(claim, cluster)) {
          const message = `AgentRuntime "${claim.runtime}" already serves ${claim.host}. Give each collection a host of its own.`
          throw new Blocked('HostTaken', message)
        }
        data.delete(claimKey(claim.host))
      }
    }
    const claim: HostClaim = { host, namespace, namespaceUid: (await namespaceUid(namespace)) ?? '', runtime: name }
    data.set(claimKey(host), JSON.stringify(claim))
    await cluster.api.replace(ConfigMaps, { ...record, data: Object.fromEntries(data) })
  })
}

async function isInUse(claim: HostClaim, cluster: Cluster): Promise<boolean> {
  const holder = await cluster.api.get(AgentRuntimes, { namespace: claim.namespace, name: claim.runtime })
  if (!holder) return false
  // A holder with no status yet has only just made its claim.
  if (!holder.status) return true
  const baseUrl = holder.status.archivebox?.baseUrl
  const isCurrent = holder.status.observedGeneration === holder.metadata.generation
  return !isCurrent || (baseUrl !== undefined && hostnameOf(new URL(baseUrl)) === claim.host)
}
