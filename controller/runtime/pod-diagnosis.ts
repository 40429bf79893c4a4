// Reads an agent pod's status and says what an administrator should do about it.
import type { V1Pod } from '@kubernetes/client-node'
import { EXIT_ARCHIVEBOX_GONE, EXIT_OUT_OF_MEMORY, type AgentHealth } from '../../lib/agent-protocol.ts'
import type { Stored } from '../../lib/kubernetes/resources.ts'
import { RESYNC_MS, starting, waiting, type Outcome } from './outcome.ts'

const PULL_FAILURES = ['ErrImagePull', 'ImagePullBackOff', 'ErrImageNeverPull', 'InvalidImageName']

export const isPodReady = (pod: V1Pod): boolean =>
  pod.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false

export const hasEnded = (pod: V1Pod): boolean => pod.status?.phase === 'Failed' || pod.status?.phase === 'Succeeded'

export const exitCodeOf = ({ status }: V1Pod): number | undefined =>
  status?.containerStatuses?.[0]?.state?.terminated?.exitCode

const logs = ({ metadata }: Stored<V1Pod>): string => `kubectl -n ${metadata.namespace} logs ${metadata.name}`

export function diagnoseLive(pod: Stored<V1Pod>, health: AgentHealth | undefined): Outcome {
  if (isPodReady(pod) || health === 'Leaving')
    return { state: 'Running', reason: 'AgentRunning', message: 'The agent is running.', againMs: RESYNC_MS }

  const scheduled = pod.status?.conditions?.find(({ type }) => type === 'PodScheduled')
  if (scheduled?.reason === 'Unschedulable') {
    return waiting(
      'Unschedulable',
      `The agent's pod must run on ArchiveBox's node, and cannot. Make room there, or lower spec.resources. The scheduler says: ${scheduled.message ?? ''}`,
    )
  }
  const { reason = '', message = '' } = pod.status?.containerStatuses?.[0]?.state?.waiting ?? {}
  if (PULL_FAILURES.includes(reason)) {
    const image = pod.spec?.containers[0]?.image ?? ''
    return waiting('ImagePullFailed', `Image ${image} cannot be pulled. Check its name and spec.imagePullSecrets.`)
  }
  if (reason === 'CreateContainerConfigError') {
    return waiting(
      'EnvSourceMissing',
      `The agent cannot start: ${message}. Create it, or correct spec.env and spec.envFrom.`,
    )
  }
  const underWay = starting('Starting', 'The agent is starting.')
  // Until it runs, every change shows in the pod's status.
  if (pod.status?.phase !== 'Running') return { ...underWay, againMs: RESYNC_MS }
  if (!health || health === 'Ready' || health === 'Starting') return underWay
  const uid = pod.spec?.securityContext?.runAsUser ?? ''
  const advice = {
    OpenCodeFailing: `OpenCode keeps stopping or does not answer. See: ${logs(pod)}`,
    OpenCodeConfigInvalid:
      "OpenCode refuses its configuration. Correct spec.opencode.config or the files in the collection's " +
      `opencode/config/opencode folder. Its complaint is in: ${logs(pod)}`,
    CaBundleMissing:
      'The ConfigMap key in spec.network.caBundle is absent or holds no PEM certificate. Create or correct it.',
    CollectionUninitialised:
      'The volume holds no ArchiveBox collection at that path. Run `archivebox init`, or correct spec.archivebox.dataDir and subPath.',
    CollectionUnwritable:
      `User ${uid} cannot write to the collection. Set spec.archivebox.runAsUser to its owner, ` +
      'and check that the volume is neither full nor read-only.',
  }
  return waiting(health, advice[health], 3000)
}

export function diagnoseEnded(pod: Stored<V1Pod>): Outcome {
  const { reason, exitCode } = pod.status?.containerStatuses?.[0]?.state?.terminated ?? {}
  if (reason === 'OOMKilled' || exitCode === EXIT_OUT_OF_MEMORY) {
    return waiting(
      'OutOfMemory',
      'The agent ran out of memory and will be started again. Raise spec.resources.limits.memory.',
    )
  }
  if (exitCode === EXIT_ARCHIVEBOX_GONE) {
    return waiting(
      'ArchiveBoxUnreachable',
      "The agent left because it could not reach ArchiveBox's Service. Check network policies.",
    )
  }
  const cause = pod.status?.reason ?? `exit status ${exitCode ?? 'unknown'}`
  return waiting('AgentExited', `The agent's pod ended (${cause}) and will be started again. See: ${logs(pod)}`)
}
