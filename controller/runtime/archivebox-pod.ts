// From the named Service to the ArchiveBox pod and container that the agent follows.
import type { V1Container, V1Pod, V1ServicePort } from '@kubernetes/client-node'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { AGENT_LABEL } from '../../crds/names.ts'
import { serviceOrigin } from '../../lib/address.ts'
import { Pods, type Stored } from '../../lib/kubernetes/resources.ts'
import { ARCHIVEBOX_PORT, archiveBoxContainer } from '../archivebox-spec.ts'
import type { Cluster } from '../cluster.ts'
import { Blocked } from './outcome.ts'
import { isPodReady } from './pod-diagnosis.ts'

export interface ArchiveBoxService {
  selector: Record<string, string>
  port: V1ServicePort
  origin: string
}

export interface ArchiveBoxPod {
  pod: Stored<V1Pod>
  container: V1Container
}

export function findService(runtime: AgentRuntime, cluster: Pick<Cluster, 'services'>): ArchiveBoxService {
  const { namespace } = runtime.metadata
  const { service: name, port: statedPort } = runtime.spec.archivebox
  const service = cluster.services.get({ namespace, name })
  if (!service) {
    const message = `There is no Service "${name}" in namespace "${namespace}". Create it, or correct spec.archivebox.service.`
    throw new Blocked('ServiceNotFound', message)
  }
  const { selector = {}, ports = [], clusterIP } = service.spec ?? {}
  if (Object.keys(selector).length === 0) {
    const message = `Service "${name}" has no selector, so ArchiveBox's pod cannot be found. Name a Service that selects it.`
    throw new Blocked('ServiceUnusable', message)
  }
  const port = choosePort(ports, statedPort)
  if (!port) {
    const listed = ports.map(({ port }) => port).join(', ') || 'none'
    const message = `The ports of Service "${name}" are: ${listed}. Set spec.archivebox.port to the one for ArchiveBox.`
    throw new Blocked('ServiceUnusable', message)
  }
  // A headless Service's name resolves to the pod itself, with nothing between to translate the port.
  if (clusterIP === 'None' && typeof port.targetPort === 'number') {
    return {
      selector,
      port: { ...port, port: port.targetPort },
      origin: serviceOrigin(namespace, name, port.targetPort),
    }
  }
  return { selector, port, origin: serviceOrigin(namespace, name, port.port) }
}

function choosePort(ports: V1ServicePort[], stated: number | undefined): V1ServicePort | undefined {
  if (stated) return ports.find(({ port }) => port === stated)
  if (ports.length === 1) return ports[0]
  return (
    ports.find(({ name }) => name === 'http') ??
    ports.find(({ port, targetPort }) => port === ARCHIVEBOX_PORT || targetPort === ARCHIVEBOX_PORT)
  )
}

export async function findArchiveBoxPod(
  runtime: AgentRuntime,
  service: ArchiveBoxService,
  agent: V1Pod | undefined,
  cluster: Cluster,
): Promise<ArchiveBoxPod> {
  const labels = Object.entries(service.selector).map(([name, value]) => `${name}=${value}`)
  const labelSelector = [...labels, `!${AGENT_LABEL}`].join(',')
  const { items } = await cluster.api.list(Pods, { namespace: runtime.metadata.namespace, labelSelector })
  const pod = choosePod(runtime, items, agent?.spec?.nodeName)
  return { pod, container: chooseContainer(runtime, pod, service.port) }
}

/** During a rollout there are several. Prefer a ready one, then one that spares the agent a move, then the oldest. */
export function choosePod(runtime: AgentRuntime, pods: Stored<V1Pod>[], agentNode?: string): Stored<V1Pod> {
  const { service, nodeName } = runtime.spec.archivebox
  const age = ({ metadata }: Stored<V1Pod>) => new Date(metadata.creationTimestamp ?? 0).getTime()
  const isBeside = (pod: V1Pod) => pod.spec?.nodeName === agentNode
  const [pod] = pods
    .filter((pod) => pod.status?.phase === 'Running' && !pod.metadata.deletionTimestamp)
    .filter((pod) => !nodeName || pod.spec?.nodeName === nodeName)
    .sort(
      (a, b) =>
        Number(isPodReady(b)) - Number(isPodReady(a)) ||
        Number(isBeside(b)) - Number(isBeside(a)) ||
        age(a) - age(b) ||
        a.metadata.name.localeCompare(b.metadata.name),
    )
  if (pod) return pod
  const where = nodeName ? ` on node "${nodeName}"` : ''
  throw new Blocked(
    'ArchiveBoxNotRunning',
    `Service "${service}" has no running pod${where}. The agent starts when ArchiveBox does.`,
  )
}

export function chooseContainer(runtime: AgentRuntime, pod: Stored<V1Pod>, { targetPort }: V1ServicePort): V1Container {
  const container = archiveBoxContainer(pod, runtime.spec.archivebox.container, targetPort)
  if (container) return container
  const names = pod.spec?.containers.map(({ name }) => name).join(', ') ?? ''
  throw new Blocked(
    'DiscoveryFailed',
    `The containers of pod "${pod.metadata.name}" are: ${names}. Set spec.archivebox.container to ArchiveBox's.`,
  )
}
