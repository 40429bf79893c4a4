import { isIPv6 } from 'node:net'
import type { V1NetworkPolicySpec } from '@kubernetes/client-node'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { AGENT_LABEL, agentName } from '../../crds/names.ts'
import { OPENCODE_PORT, SUPERVISOR_PORT } from '../../lib/agent-protocol.ts'
import { BRIDGE_PORT } from '../../lib/bridge-protocol.ts'
import { NetworkPolicies } from '../../lib/kubernetes/resources.ts'
import type { Cluster } from '../cluster.ts'
import type { ControllerConfig } from '../config.ts'
import type { ArchiveBoxService } from './archivebox-pod.ts'
import { applyOwned, isOurs, ownedMetadata } from './ownership.ts'

/** Private, shared, link-local and reserved ranges. They hold the clouds' metadata services, but for Azure's second one. */
const NOT_PUBLIC = [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '168.63.129.16/32',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '224.0.0.0/3',
]
const GLOBAL_IPV6 = '2000::/3'

const tcp = (port: number | string) => ({ protocol: 'TCP', port })
const dns = (port: number) => [{ protocol: 'UDP', port }, tcp(port)]
const inNamespace = (name: string) => ({ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } } })

function policyOf(
  { metadata, spec }: AgentRuntime,
  archivebox: ArchiveBoxService,
  { namespace, release, networkPolicy }: ControllerConfig,
): V1NetworkPolicySpec {
  const { v4 = [], v6 = [] } = Object.groupBy(networkPolicy.privateRanges, (range) =>
    isIPv6(range.split('/')[0] ?? '') ? 'v6' : 'v4',
  )
  const operator = { 'app.kubernetes.io/name': 'archivebox-agent', 'app.kubernetes.io/instance': release }
  // Not typed as the library's model, which spells `from` with an underscore. Objects are sent as they are written.
  const ingress = {
    from: [{ ...inNamespace(namespace), podSelector: { matchLabels: operator } }],
    ports: [tcp(OPENCODE_PORT), tcp(SUPERVISOR_PORT)],
  }
  return {
    podSelector: { matchLabels: { [AGENT_LABEL]: metadata.name } },
    policyTypes: ['Ingress', 'Egress'],
    ingress: [ingress],
    egress: [
      // To any address: a node-local cache has one of the node's, which no selector can name.
      { ports: dns(53) },
      { to: [inNamespace('openshift-dns')], ports: dns(5353) },
      {
        to: [{ podSelector: { matchLabels: archivebox.selector } }],
        ports: [tcp(archivebox.port.targetPort ?? archivebox.port.port), tcp(BRIDGE_PORT)],
      },
      {
        to: [
          { ipBlock: { cidr: '0.0.0.0/0', except: [...NOT_PUBLIC, ...v4] } },
          // An exception must lie within its block.
          { ipBlock: { cidr: GLOBAL_IPV6, except: v6.filter((range) => /^[23][0-9a-f]{3}:/i.test(range)) } },
        ],
      },
      ...(spec.network?.egress ?? []),
    ],
  }
}

export async function applyNetworkPolicy(
  runtime: AgentRuntime,
  archivebox: ArchiveBoxService,
  cluster: Cluster,
): Promise<void> {
  const metadata = ownedMetadata(runtime, agentName(runtime.metadata.name))
  if (cluster.config.networkPolicy.enabled) {
    await applyOwned(
      runtime,
      NetworkPolicies,
      cluster.networkPolicies,
      { metadata, spec: policyOf(runtime, archivebox, cluster.config) },
      cluster,
    )
    return
  }
  const left = cluster.networkPolicies.get(metadata)
  if (left && isOurs(runtime, left.metadata)) await cluster.api.delete(NetworkPolicies, left)
}
