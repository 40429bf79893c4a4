import { setTimeout } from 'node:timers/promises'
import type { V1Pod } from '@kubernetes/client-node'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { BRIDGE_CONTAINER, BRIDGE_OMITTED_ANNOTATION, RUNTIME_LABEL, RUNTIME_NAME } from '../../crds/names.ts'
import { ApiError, type Kubernetes } from '../../lib/kubernetes/client.ts'
import { LimitRanges, Pods, type Reference } from '../../lib/kubernetes/resources.ts'
import { messageOf } from '../../lib/log.ts'
import { archiveBoxContainer, type ArchiveBoxSpec } from '../archivebox-spec.ts'
import { obstacleToBridge, withBridge, withSettings } from './bridge-patch.ts'
import { bridgeSizes } from './bridge-resources.ts'

/** The API server waits 2 s, and then admits the pod without even the settings. */
const DEADLINE_MS = 1500
/** A replaced pod may be counted against a quota for a moment longer. */
const QUOTA_LAG_MS = 300

export interface Injector {
  api: Kubernetes
  findRuntime: (reference: Reference) => AgentRuntime | undefined
}

function omitted(pod: V1Pod, why: string): V1Pod {
  const annotations = { ...pod.metadata?.annotations, [BRIDGE_OMITTED_ANNOTATION]: why.slice(0, 1000) }
  return { ...pod, metadata: { ...pod.metadata, annotations } }
}

/** The pod as it should be stored: with the bridge, or with a note that says why not. */
export async function inject(pod: V1Pod, namespace: string, { api, findRuntime }: Injector): Promise<V1Pod> {
  const runtime = pod.metadata?.labels?.[RUNTIME_LABEL]
  if (runtime === undefined || pod.spec?.containers.some(({ name }) => name === BRIDGE_CONTAINER)) return pod
  if (!RUNTIME_NAME.test(runtime)) return omitted(pod, `"${runtime}" in its label cannot be an AgentRuntime's name`)
  const container = archiveBoxContainer(pod, findRuntime({ namespace, name: runtime })?.spec.archivebox.container)
  if (!container)
    return omitted(pod, "ArchiveBox's container could not be told from the others; set spec.archivebox.container")

  const archivebox = withSettings({ pod, container }, runtime, namespace)
  const result =
    obstacleToBridge(pod) ??
    (await Promise.race([
      admissibleBridge(archivebox, runtime, namespace, api).catch(
        (error: unknown) => `it could not be tried out (${messageOf(error)})`,
      ),
      setTimeout(DEADLINE_MS, 'the API server was too slow to try it out'),
    ]))
  return typeof result === 'string' ? omitted(archivebox.pod, result) : result
}

/**
 * A pod that is refused after injection is ArchiveBox not starting, and `failurePolicy: Ignore` does not cover that.
 * So each size is first created as a dry run, which meets every quota and policy that the real pod will.
 */
async function admissibleBridge(
  archivebox: ArchiveBoxSpec,
  runtime: string,
  namespace: string,
  api: Kubernetes,
): Promise<V1Pod | string> {
  const sizes = bridgeSizes(archivebox.container, (await api.list(LimitRanges, { namespace })).items)
  let refusal = 'a LimitRange allows a container less than 256Mi of memory'
  for (const [attempt, resources] of [...sizes, ...sizes].entries()) {
    if (attempt === sizes.length) await setTimeout(QUOTA_LAG_MS)
    const pod = withBridge(archivebox, runtime, resources)
    // Without its owner, which only that owner's controller may name, and its name, which may still be in use.
    const { labels, annotations } = pod.metadata ?? {}
    try {
      await api.tryOut(Pods, {
        metadata: { namespace, generateName: 'archivebox-agent-trial-', labels, annotations },
        spec: pod.spec,
      })
      return pod
    } catch (error) {
      if (!(error instanceof ApiError)) throw error
      refusal = `the API server would have refused the pod with it: ${error.message.replace(/^pods? "[^"]*" is \w+: /i, '')}`
    }
  }
  return refusal
}
