// Starts, replaces and stops the agent's pod. The pod has a fixed name and is never force-deleted,
// so the API server itself guarantees that a runtime never has two.
import type { V1Pod } from '@kubernetes/client-node'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { AGENT_LABEL, agentName } from '../../crds/names.ts'
import { agentIn } from '../../lib/agent-pod.ts'
import { askSupervisor, EXIT_ASLEEP, RETIRE } from '../../lib/agent-protocol.ts'
import { ignoring } from '../../lib/kubernetes/client.ts'
import { ConfigMaps, keyOf, Pods, Secrets, type Stored } from '../../lib/kubernetes/resources.ts'
import type { Cluster } from '../cluster.ts'
import { COLLECTION_ANNOTATION, type AgentObjects } from './agent-objects.ts'
import { SLEEPING, SOON_MS, starting, waiting, type Outcome } from './outcome.ts'
import { applyOwned, assertOurs, contains, isOurs } from './ownership.ts'
import { diagnoseEnded, diagnoseLive, exitCodeOf, hasEnded } from './pod-diagnosis.ts'
import { isOutdated, mayFinish } from './replacement.ts'

const RESTARTING = starting('Restarting', 'The previous agent pod is stopping.')

/** An ended pod stays until it is this old, which shows the cause and paces a pod that keeps failing at start. */
const MIN_POD_AGE_MS = 20_000
const REMOUNT_MS = 60_000

const ageOf = ({ metadata }: Stored<V1Pod>): number => Date.now() - new Date(metadata.creationTimestamp ?? 0).getTime()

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
  const { sleep } = runtime.status ?? {}
  // A change of the spec wakes it, so that a mistake shows at once.
  const staysAsleep = sleep !== undefined && sleep.generation === runtime.metadata.generation
  if (staysAsleep && (!pod || pod.metadata.deletionTimestamp)) return SLEEPING
  if (pod?.metadata.deletionTimestamp) return RESTARTING
  const agent = pod && agentIn(pod, wanted.key)
  if (pod && isOutdated(pod, wanted.pod)) {
    const report = agent && (await askSupervisor(cluster.network, agent, RETIRE))
    if (agent && mayFinish(runtime, pod, wanted.pod, report)) {
      const message = `The agent restarts with its new settings once its work is done, or after ${runtime.spec.restartDeadline}.`
      return { state: 'Running', reason: 'RestartPending', message, againMs: SOON_MS, awakeFor: report?.awakeFor }
    }
    await api.delete(Pods, pod)
    return RESTARTING
  }
  if (pod && (exitCodeOf(pod) === EXIT_ASLEEP || exitCodeOf(pod) === 0)) {
    await api.delete(Pods, pod)
    return exitCodeOf(pod) === EXIT_ASLEEP ? SLEEPING : RESTARTING
  }
  if (pod && hasEnded(pod)) {
    const remaining = MIN_POD_AGE_MS - ageOf(pod)
    const outcome = diagnoseEnded(pod)
    if (remaining > 0) return { ...outcome, againMs: remaining }
    cluster.log.warn({ pod: pod.metadata.name, namespace: pod.metadata.namespace }, outcome.message)
    await api.delete(Pods, pod)
    return outcome
  }

  const wait = pod ? 0 : cluster.starts.wait(keyOf(runtime.metadata))
  if (wait > 0)
    return { ...starting('StartQueued', 'Many agents are starting, and this one waits for its turn.'), againMs: wait }
  await applyOwned(runtime, ConfigMaps, cluster.configMaps, wanted.settings, cluster)
  // The Secret is read only while the container is made.
  if (pod?.status?.phase !== 'Running') await api.create(Secrets, wanted.secret).catch(ignoring(409))
  if (!pod) return startPod(wanted.pod, cluster)

  // Not applied whole: admission adds to a pod's lists, and the API server refuses to take that away again.
  const { labels, annotations, ownerReferences } = wanted.pod.metadata
  const metadata = { labels, annotations, ownerReferences }
  if (!contains(pod.metadata, metadata)) await api.patch(Pods, pod.metadata, { metadata })

  const report = agent && (await askSupervisor(cluster.network, agent))
  // A volume that was mounted read-only stays so in this pod, even once it is mended.
  if (report?.health === 'CollectionUnwritable' && ageOf(pod) > REMOUNT_MS) await api.delete(Pods, pod)
  return { ...diagnoseLive(pod, report?.health), passwordDigest: report?.passwordDigest, awakeFor: report?.awakeFor }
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
