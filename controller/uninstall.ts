// Run by the chart after `helm uninstall`, when the controller has lost its rights and can put nothing back.
// It removes what the controller made. What users made stays, and nothing touches ArchiveBox or a volume.
import { OWNER_LABEL } from '../crds/names.ts'
import { operatorKeyName } from '../lib/credentials.ts'
import { ignoring, Kubernetes } from '../lib/kubernetes/client.ts'
import {
  AgentRuntimes,
  ConfigMaps,
  EndpointSlices,
  Leases,
  NetworkPolicies,
  Pods,
  Secrets,
  Services,
} from '../lib/kubernetes/resources.ts'
import { readOptions, releaseOptions } from '../lib/program-options.ts'
import { updateConditions } from './conditions.ts'
import { webhookName } from './injection/names.ts'
import { leaseName } from './leadership.ts'
import type { Reason } from './runtime/outcome.ts'

const options = readOptions('uninstall', 'Removes what the controller has made.', releaseOptions)
const api = Kubernetes.fromEnvironment(options.KUBECONFIG)
const reason: Reason = 'Uninstalled'
const message =
  'The operator has been uninstalled. Install the chart again, and the agent comes back with its sessions.'

for (const namespace of options.WATCH_NAMESPACES.length > 0 ? options.WATCH_NAMESPACES : [undefined]) {
  // The Services go too: an Ingress would send them people's cookies, and their addresses will be other pods'.
  for (const resource of [Pods, Services, EndpointSlices, ConfigMaps, NetworkPolicies]) {
    const { items } = await api.list<object>(resource, { namespace, labelSelector: OWNER_LABEL }, ({ metadata }) => ({
      metadata,
    }))
    for (const object of items) await api.delete(resource, object)
  }
  for (const runtime of (await api.list(AgentRuntimes, { namespace })).items) {
    const observed = (runtime.status?.conditions ?? []).map(({ type }) => ({
      type,
      status: 'False' as const,
      reason,
      message,
    }))
    const conditions = updateConditions(runtime.status?.conditions, observed, runtime.metadata.generation)
    await api
      .patchStatus(AgentRuntimes, runtime, { ...runtime.status, state: 'Waiting', awakeFor: undefined, conditions })
      .catch(ignoring(404))
  }
}
// The record of hosts stays, so that no other namespace can take one between two installations.
const own = (name: string) => ({ metadata: { namespace: options.NAMESPACE, name } })
for (const name of [operatorKeyName(options.RELEASE), webhookName(options.RELEASE)])
  await api.delete(Secrets, own(name))
await api.delete(Leases, own(leaseName(options.RELEASE)))
process.exit()
