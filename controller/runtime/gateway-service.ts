// An Ingress can only name a Service in its own namespace, so each runtime gets one that leads to the gateway's pods.
import type { V1EndpointSlice, V1Service } from '@kubernetes/client-node'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { gatewayServiceName, GROUP } from '../../crds/names.ts'
import { EndpointSlices, Services, type Named } from '../../lib/kubernetes/resources.ts'
import type { Cluster } from '../cluster.ts'
import { applyOwned, contains, isOurs, ownedMetadata } from './ownership.ts'

export const SERVICE_NAME_LABEL = 'kubernetes.io/service-name'

export const operatorGatewayName = (cluster: Cluster): string => `${cluster.config.release}-gateway`

export async function applyGatewayService(runtime: AgentRuntime, cluster: Cluster): Promise<void> {
  const { namespace } = cluster.config
  const name = operatorGatewayName(cluster)
  const gateway = cluster.services.get({ namespace, name })
  if (!gateway) return
  const wanted = gatewayService(runtime, gateway)
  const current = cluster.services.get(wanted.metadata)
  // Apply cannot remove what someone else has added, and the endpoints that a selector brings would outlast it.
  if (current && isOurs(runtime, current.metadata)) {
    const { selector, ports } = current.spec ?? {}
    if (selector) await cluster.api.delete(Services, current)
    else if (!contains(ports, wanted.spec?.ports))
      await cluster.api.patch(Services, current.metadata, { spec: wanted.spec })
  }
  await applyOwned(runtime, Services, cluster.services, wanted, cluster)
  const sources = cluster.endpointSlices
    .list(namespace)
    .filter(({ metadata }) => metadata.labels?.[SERVICE_NAME_LABEL] === name)
  for (const family of gateway.spec?.ipFamilies ?? []) {
    const slice = gatewayEndpoints(runtime, family, sources)
    await applyOwned(runtime, EndpointSlices, cluster.endpointSlices, slice, cluster)
  }
}

function gatewayService(runtime: AgentRuntime, { spec = {} }: V1Service): Named<V1Service> {
  return {
    metadata: ownedMetadata(runtime, gatewayServiceName(runtime.metadata.name)),
    spec: {
      type: 'ClusterIP',
      ipFamilyPolicy: spec.ipFamilyPolicy,
      ports: spec.ports?.map(({ name, port }) => ({ name, port, protocol: 'TCP' })),
    },
  }
}

function gatewayEndpoints(runtime: AgentRuntime, addressType: string, all: V1EndpointSlice[]): Named<V1EndpointSlice> {
  const service = gatewayServiceName(runtime.metadata.name)
  const sources = all.filter((slice) => slice.addressType === addressType && slice.endpoints?.length)
  const ports = new Map(sources.flatMap(({ ports = [] }) => ports.map((port) => [port.name, port])))
  return {
    metadata: ownedMetadata(runtime, `${service}-${addressType.toLowerCase()}`, {
      [SERVICE_NAME_LABEL]: service,
      'endpointslice.kubernetes.io/managed-by': GROUP,
    }),
    addressType,
    ports: [...ports.values()],
    endpoints: sources
      .flatMap(({ endpoints = [] }) => endpoints)
      .map(({ addresses, conditions, nodeName }) => ({ addresses, conditions, nodeName })),
  }
}
