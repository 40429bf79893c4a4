// A Service of the runtime's whose endpoints the controller lists itself, where a selector would not do.
import type { V1EndpointSlice, V1ServiceSpec } from '@kubernetes/client-node'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { GROUP } from '../../crds/names.ts'
import { EndpointSlices, Services } from '../../lib/kubernetes/resources.ts'
import type { Cluster } from '../cluster.ts'
import { applyOwned, contains, isOurs, ownedMetadata } from './ownership.ts'

export const SERVICE_NAME_LABEL = 'kubernetes.io/service-name'

export interface OwnedService {
  name: string
  spec: Pick<V1ServiceSpec, 'ports' | 'ipFamilyPolicy'>
  endpoints: (addressType: string) => Pick<V1EndpointSlice, 'ports' | 'endpoints'>
}

export async function applyOwnedService(
  runtime: AgentRuntime,
  { name, spec, endpoints }: OwnedService,
  cluster: Cluster,
): Promise<void> {
  const wanted = { metadata: ownedMetadata(runtime, name), spec: { type: 'ClusterIP', ...spec } }
  const current = cluster.services.get(wanted.metadata)
  // Apply cannot remove what someone else has added, and the endpoints that a selector brings would outlast it.
  if (current && isOurs(runtime, current.metadata)) {
    const { selector, ports } = current.spec ?? {}
    if (selector) await cluster.api.delete(Services, current)
    else if (!contains(ports, spec.ports)) await cluster.api.patch(Services, current.metadata, { spec: wanted.spec })
  }
  const service = await applyOwned(runtime, Services, cluster.services, wanted, cluster)
  const labels = { [SERVICE_NAME_LABEL]: name, 'endpointslice.kubernetes.io/managed-by': GROUP }
  for (const addressType of service.spec?.ipFamilies ?? []) {
    const metadata = ownedMetadata(runtime, `${name}-${addressType.toLowerCase()}`, labels)
    await applyOwned(
      runtime,
      EndpointSlices,
      cluster.endpointSlices,
      { metadata, addressType, ...endpoints(addressType) },
      cluster,
    )
  }
}
