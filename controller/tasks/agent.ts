import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { agentName } from '../../crds/names.ts'
import { agentIn } from '../../lib/agent-pod.ts'
import { askSupervisor } from '../../lib/agent-protocol.ts'
import { runtimeKey } from '../../lib/credentials.ts'
import { isOwnedBy } from '../../lib/kubernetes/resources.ts'
import { OpenCode } from '../../lib/opencode.ts'
import { wake } from '../../lib/wake.ts'
import type { Cluster } from '../cluster.ts'
import { Sessions } from './sessions.ts'

const TIMEOUT_MS = 15_000

interface Reached {
  sessions: Sessions
  /** False once the pod is to be replaced, so that a queue cannot keep it for ever. */
  takesNewWork: boolean
}

/** Wakes the agent if it sleeps, and keeps it awake for the next few seconds. Undefined unless it answers now. */
export async function reachAgent(
  runtime: AgentRuntime,
  operatorKey: string,
  hasStartedTasks: boolean,
  cluster: Cluster,
): Promise<Reached | undefined> {
  const { metadata, status } = runtime
  if (status?.sleep && status.state === 'Sleeping') await wake(cluster.api, metadata)
  const takesNewWork = !status?.restartPendingSince
  const stored = cluster.agentPods.get({ namespace: metadata.namespace, name: agentName(metadata.name) })
  const pod = stored && isOwnedBy(stored, runtime) ? agentIn(stored, runtimeKey(operatorKey, metadata.uid)) : undefined
  const report =
    pod && (await askSupervisor(cluster.network, pod, takesNewWork || hasStartedTasks ? 'Task' : undefined))
  return pod && report?.health === 'Ready'
    ? { sessions: new Sessions(new OpenCode(cluster.network, pod, TIMEOUT_MS)), takesNewWork }
    : undefined
}
