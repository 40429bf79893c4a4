// Which runtimes to reconcile when a watched object changes.
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { AGENT_LABEL, OWNER_LABEL } from '../../crds/names.ts'
import { hostClaims } from '../../lib/hosts.ts'
import { keyOf, type Reference, type Stored } from '../../lib/kubernetes/resources.ts'
import type { Cluster } from '../cluster.ts'
import { operatorGatewayName } from './gateway-service.ts'
import { SERVICE_NAME_LABEL } from './owned-service.ts'

export function watchRuntimes(cluster: Cluster, enqueue: (runtime: Reference) => void): void {
  const each = (matches: (runtime: AgentRuntime) => boolean, namespace?: string) => {
    for (const runtime of cluster.runtimes.list(namespace)) if (matches(runtime)) enqueue(runtime.metadata)
  }
  const everyRuntime = () => each(() => true)
  const owner = ({ metadata: { namespace, labels } }: Stored<unknown>) => {
    const name = labels?.[OWNER_LABEL] ?? labels?.[AGENT_LABEL]
    if (name) enqueue({ namespace, name })
  }
  const usersOfService = (namespace: string, name: string | undefined) => {
    if (namespace === cluster.config.namespace && name === operatorGatewayName(cluster)) everyRuntime()
    else each(({ spec }) => name === spec.archivebox.service, namespace)
  }
  const waitsForHost = ({ status }: AgentRuntime) =>
    status?.conditions?.some(({ reason }) => reason === 'HostTaken') ?? false

  // The status is the controller's own doing, except that others wake the agent through it.
  const seen = new Map<string, string>()
  cluster.runtimes.onChange(({ metadata }) => {
    const now = cluster.runtimes.get(metadata)
    const summary =
      now &&
      JSON.stringify([
        now.metadata.uid,
        now.metadata.generation,
        now.metadata.annotations,
        now.status?.sleep,
        now.status?.state === 'Sleeping',
        !now.status,
      ])
    if (summary && seen.get(keyOf(metadata)) === summary) return
    if (summary) seen.set(keyOf(metadata), summary)
    else seen.delete(keyOf(metadata))
    enqueue(metadata)
    each(waitsForHost, metadata.namespace)
  })
  cluster.agentPods.onChange(owner)
  cluster.configMaps.onChange(owner)
  cluster.networkPolicies.onChange(owner)
  cluster.services.onChange((service) => {
    owner(service)
    usersOfService(service.metadata.namespace, service.metadata.name)
  })
  cluster.endpointSlices.onChange((slice) => {
    owner(slice)
    usersOfService(slice.metadata.namespace, slice.metadata.labels?.[SERVICE_NAME_LABEL])
  })
  cluster.operatorKey.onChange(everyRuntime)
  // A released host may be a waiting runtime's now, or its holder's again.
  let holders = new Set<string>()
  cluster.hosts.onChange(() => {
    const before = holders
    holders = new Set(
      hostClaims(cluster.hosts.list()[0]).map(({ namespace, runtime }) => keyOf({ namespace, name: runtime })),
    )
    each(
      (runtime) =>
        waitsForHost(runtime) ||
        (!holders.has(keyOf(runtime.metadata)) && (before.size === 0 || before.has(keyOf(runtime.metadata)))),
    )
  })
}
