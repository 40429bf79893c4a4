// An Ingress can only name a Service in its own namespace, so each runtime gets one that leads to the gateway's pods.
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { gatewayServiceName } from '../../crds/names.ts'
import type { Cluster } from '../cluster.ts'
import { applyOwnedService, SERVICE_NAME_LABEL, type OwnedService } from './owned-service.ts'

export const operatorGatewayName = (cluster: Cluster): string => `${cluster.config.release}-gateway`

export async function applyGatewayService(runtime: AgentRuntime, cluster: Cluster): Promise<void> {
  const { namespace } = cluster.config
  const name = operatorGatewayName(cluster)
  const gateway = cluster.services.get({ namespace, name })?.spec
  if (!gateway) return
  const slices = cluster.endpointSlices
    .list(namespace)
    .filter(({ metadata, endpoints }) => metadata.labels?.[SERVICE_NAME_LABEL] === name && endpoints?.length)
  const service: OwnedService = {
    name: gatewayServiceName(runtime.metadata.name),
    spec: {
      ipFamilyPolicy: gateway.ipFamilyPolicy,
      ports: gateway.ports?.map(({ name, port }) => ({ name, port, protocol: 'TCP' })),
    },
    endpoints(addressType) {
      const sources = slices.filter((slice) => slice.addressType === addressType)
      const ports = new Map(sources.flatMap(({ ports = [] }) => ports.map((port) => [port.name, port])))
      const endpoints = sources.flatMap(({ endpoints = [] }) => endpoints)
      return {
        ports: [...ports.values()],
        endpoints: endpoints.map(({ addresses, conditions, nodeName }) => ({ addresses, conditions, nodeName })),
      }
    },
  }
  await applyOwnedService(runtime, service, cluster)
}
