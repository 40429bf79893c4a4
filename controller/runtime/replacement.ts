// When a pod that no longer matches its runtime may go.
import type { V1Pod } from '@kubernetes/client-node'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import type { AgentReport } from '../../lib/agent-protocol.ts'
import { limitMs } from '../../lib/time.ts'
import { FIELD_MANAGER } from '../../lib/kubernetes/client.ts'
import type { Stored } from '../../lib/kubernetes/resources.ts'
import { COLLECTION_ANNOTATION, REVISION_ANNOTATION } from './agent-objects.ts'
import { isPodReady } from './pod-diagnosis.ts'

const differs = (pod: V1Pod, wanted: V1Pod, annotation: string): boolean =>
  pod.metadata?.annotations?.[annotation] !== wanted.metadata?.annotations?.[annotation]

/** Comparing images would fight with admission that rewrites them. A later edit leaves its author's name. */
const wasEdited = ({ metadata }: Stored<V1Pod>): boolean =>
  metadata.managedFields?.some(
    ({ manager, fieldsV1 }) =>
      manager !== FIELD_MANAGER &&
      (fieldsV1 as { 'f:spec'?: { 'f:containers'?: object } } | undefined)?.['f:spec']?.['f:containers'],
  ) ?? false

export const isOutdated = (pod: Stored<V1Pod>, wanted: V1Pod): boolean =>
  wasEdited(pod) || differs(pod, wanted, REVISION_ANNOTATION)

const nodeOf = ({ spec }: V1Pod): string =>
  JSON.stringify(
    spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms[0]?.matchFields?.[0]
      ?.values,
  )

/** Whether the pod is left to finish its work. Its supervisor has been told to leave once it has. */
export function mayFinish(
  { spec, status }: AgentRuntime,
  pod: Stored<V1Pod>,
  wanted: V1Pod,
  report: AgentReport | undefined,
): boolean {
  // It must not keep the volume from ArchiveBox.
  const hasMoved = nodeOf(pod) !== nodeOf(wanted) || differs(pod, wanted, COLLECTION_ANNOTATION)
  // With no list of work it does not know our credential, as after a change of key. With no answer it may just be busy.
  const canWork = report
    ? report.awakeFor !== undefined && ['Ready', 'Leaving'].includes(report.health)
    : isPodReady(pod)
  const isOverdue = Date.now() - Date.parse(status?.restartPendingSince ?? '') > limitMs(spec.restartDeadline)
  return canWork && !hasMoved && !isOverdue && !wasEdited(pod)
}
