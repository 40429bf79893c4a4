// The BridgeConnected condition. Each message ends in the command that mends the fault, or shows it.
import type { V1Pod } from '@kubernetes/client-node'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { BRIDGE_CONTAINER, BRIDGE_OMITTED_ANNOTATION, bridgeName, RUNTIME_LABEL } from '../../crds/names.ts'
import type { BridgeStatus } from '../../lib/bridge-protocol.ts'
import type { Stored } from '../../lib/kubernetes/resources.ts'

/** docs/troubleshooting.md has a row for each. */
export const BRIDGE_REASONS = [
  'Connected',
  'Upgrading',
  'NotLabelled',
  'NotInjected',
  'BridgeOmitted',
  'BridgeNotAnswering',
  'ServerDown',
  'TmpDirNotShared',
] as const

export interface BridgeCondition {
  status: 'True' | 'False'
  reason: (typeof BRIDGE_REASONS)[number]
  message: string
}

const fault = (reason: BridgeCondition['reason'], message: string): BridgeCondition => ({
  status: 'False',
  reason,
  message,
})

/** The Deployment, StatefulSet or DaemonSet that made the pod, as kubectl names it. */
function workloadOf({ metadata }: Stored<V1Pod>): string | undefined {
  const { kind = '', name = '' } = metadata.ownerReferences?.find(({ controller }) => controller) ?? {}
  const hash = metadata.labels?.['pod-template-hash']
  if (kind === 'ReplicaSet' && hash) return `deployment/${name.slice(0, -hash.length - 1)}`
  return kind === 'StatefulSet' || kind === 'DaemonSet' ? `${kind.toLowerCase()}/${name}` : undefined
}

function restartCommand(pod: Stored<V1Pod>): string {
  const { namespace, name } = pod.metadata
  const workload = workloadOf(pod)
  return `kubectl -n ${namespace} ${workload ? `rollout restart ${workload}` : `delete pod ${name}`}`
}

/** Why the pod has no bridge for this runtime, if it has none. */
export function missingBridge(runtime: AgentRuntime, pod: Stored<V1Pod>): BridgeCondition | undefined {
  const { namespace, name, labels, annotations } = pod.metadata
  const wanted = runtime.metadata.name
  if (pod.spec?.volumes?.some(({ configMap }) => configMap?.name === bridgeName(wanted))) return undefined
  if (labels?.[RUNTIME_LABEL] !== wanted) {
    const workload = workloadOf(pod)
    const patch = JSON.stringify({ spec: { template: { metadata: { labels: { [RUNTIME_LABEL]: wanted } } } } })
    const fix = workload ? `: kubectl -n ${namespace} patch ${workload} -p '${patch}'` : ' and make the pod again.'
    return fault(
      'NotLabelled',
      `Pod "${name}" lacks the label ${RUNTIME_LABEL}: ${wanted}, so the agent has no archivebox command. Add it${fix}`,
    )
  }
  const why = annotations?.[BRIDGE_OMITTED_ANNOTATION]
  if (why)
    return fault(
      'BridgeOmitted',
      `Pod "${name}" was left without the bridge, because ${why}. Mend that, then: ${restartCommand(pod)}`,
    )
  return fault(
    'NotInjected',
    `Pod "${name}" was made while the operator's webhook was not there to add the bridge. Run: ${restartCommand(pod)}`,
  )
}

export function bridgeCondition(
  pod: Stored<V1Pod>,
  status: BridgeStatus | undefined,
  isCurrent: boolean,
): BridgeCondition {
  const logs = `kubectl -n ${pod.metadata.namespace} logs ${pod.metadata.name}`
  if (!status) {
    const hint = "It starts once ArchiveBox's server has, and network policies must let the operator reach it."
    return fault('BridgeNotAnswering', `The bridge does not answer. ${hint} See: ${logs} -c ${BRIDGE_CONTAINER}`)
  }
  if (status.problem === 'ServerDown')
    return fault('ServerDown', `ArchiveBox's server is down or still starting. See: ${logs}`)
  if (status.problem === 'TmpDirNotShared') {
    const workload = workloadOf(pod) ?? `pod/${pod.metadata.name}`
    return fault(
      'TmpDirNotShared',
      "ArchiveBox's TMP_DIR is not on a volume, as it is set somewhere that the webhook cannot read. Remove it from " +
        `ArchiveBox's stored configuration, and state it in the pod spec: kubectl -n ${pod.metadata.namespace} set env ${workload} TMP_DIR=/tmp/archivebox`,
    )
  }
  return isCurrent
    ? { status: 'True', reason: 'Connected', message: 'The bridge answers.' }
    : {
        status: 'True',
        reason: 'Upgrading',
        message: 'The bridge answers, and moves to the new release once no command is running.',
      }
}
