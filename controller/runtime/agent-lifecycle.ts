// Starts, replaces and stops the agent's pod. The pod has a fixed name and is never force-deleted,
// so the API server itself guarantees that a runtime never has two.
import type { V1Pod } from '@kubernetes/client-node'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { AGENT_LABEL, agentName } from '../../crds/names.ts'
import { httpOrigin } from '../../lib/address.ts'
import { askSupervisor, SUPERVISOR_PORT } from '../../lib/agent-protocol.ts'
import { FIELD_MANAGER, ignoring } from '../../lib/kubernetes/client.ts'
import { ConfigMaps, Pods, Secrets, type Stored } from '../../lib/kubernetes/resources.ts'
import type { Cluster } from '../cluster.ts'
import { COLLECTION_ANNOTATION, REVISION_ANNOTATION, type AgentObjects } from './agent-objects.ts'
import { starting, waiting, type Outcome } from './outcome.ts'
import { applyOwned, assertOurs, contains, isOurs } from './ownership.ts'
import { diagnoseEnded, diagnoseLive, hasEnded } from './pod-diagnosis.ts'

/** An ended pod stays until it is this old, which shows the cause and paces a pod that keeps failing at start. */
const MIN_POD_AGE_MS = 20_000

const readPod = ({ metadata }: AgentRuntime, cluster: Cluster) =>
  cluster.api.get(Pods, { namespace: metadata.namespace, name: agentName(metadata.name) })

export async function findAgentPod(runtime: AgentRuntime, cluster: Cluster): Promise<Stored<V1Pod> | undefined> {
  const pod = await readPod(runtime, cluster)
  if (pod) assertOurs(runtime, Pods, pod)
  return pod
}

export async function stopAgent(runtime: AgentRuntime, cluster: Cluster): Promise<void> {
  const pod = await readPod(runtime, cluster)
  if (pod && isOurs(runtime, pod.metadata) && !pod.metadata.deletionTimestamp) await cluster.api.delete(Pods, pod)
}

export async function runAgent(
  runtime: AgentRuntime,
  pod: Stored<V1Pod> | undefined,
  wanted: AgentObjects,
  cluster: Cluster,
): Promise<Outcome> {
  const { api } = cluster
  const restarting = starting('Restarting', 'The previous agent pod is stopping.')
  if (pod?.metadata.deletionTimestamp) return restarting
  if (pod && isOutdated(pod, wanted.pod)) {
    await api.delete(Pods, pod)
    return restarting
  }
  if (pod && hasEnded(pod)) {
    const remaining = new Date(pod.metadata.creationTimestamp ?? 0).getTime() + MIN_POD_AGE_MS - Date.now()
    const outcome = diagnoseEnded(pod)
    if (remaining > 0) return { ...outcome, againMs: remaining }
    cluster.log.warn({ pod: pod.metadata.name, namespace: pod.metadata.namespace }, outcome.message)
    await api.delete(Pods, pod)
    return outcome
  }

  await applyOwned(runtime, ConfigMaps, cluster.configMaps, wanted.settings, cluster)
  // The Secret is read only while the container is made.
  if (pod?.status?.phase !== 'Running') await api.create(Secrets, wanted.secret).catch(ignoring(409))
  if (!pod) return startPod(wanted.pod, cluster)

  // Not applied whole: admission adds to a pod's lists, and the API server refuses to take that away again.
  const { labels, annotations, ownerReferences } = wanted.pod.metadata
  const metadata = { labels, annotations, ownerReferences }
  if (!contains(pod.metadata, metadata)) await api.patch(Pods, pod.metadata, { metadata })

  const address = pod.status?.podIP
  const report = address
    ? await askSupervisor(cluster.network, httpOrigin(address, SUPERVISOR_PORT), pod.metadata.uid)
    : undefined
  return { ...diagnoseLive(pod, report?.health), passwordDigest: report?.passwordDigest }
}

function isOutdated({ metadata }: Stored<V1Pod>, wanted: V1Pod): boolean {
  // Comparing images would fight with admission that rewrites them. A later edit leaves its author's name.
  const edited = metadata.managedFields?.some(
    ({ manager, fieldsV1 }) =>
      manager !== FIELD_MANAGER &&
      (fieldsV1 as { 'f:spec'?: { 'f:containers'?: object } } | undefined)?.['f:spec']?.['f:containers'],
  )
  return (
    edited === true ||
    metadata.annotations?.[REVISION_ANNOTATION] !== wanted.metadata?.annotations?.[REVISION_ANNOTATION]
  )
}

/** Two OpenCode servers on one state folder both start and then disagree, so the check and the start are one step. */
function startPod(pod: AgentObjects['pod'], cluster: Cluster): Promise<Outcome> {
  const { namespace = '', annotations = {} } = pod.metadata
  return cluster.inTurn(`pods in ${namespace}`, async () => {
    const { items } = await cluster.api.list(Pods, { namespace, labelSelector: AGENT_LABEL })
    const rival = items.find(
      ({ metadata }) => metadata.annotations?.[COLLECTION_ANNOTATION] === annotations[COLLECTION_ANNOTATION],
    )
    if (rival) {
      const name = rival.metadata.labels?.[AGENT_LABEL] ?? ''
      return waiting(
        'CollectionTaken',
        `AgentRuntime "${name}" already serves this collection. Delete one of the two.`,
        5000,
      )
    }
    return diagnoseLive(await cluster.api.apply(Pods, pod), undefined)
  })
}
