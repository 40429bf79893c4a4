import type {
  CoreV1Event,
  V1ConfigMap,
  V1EndpointSlice,
  V1Lease,
  V1LimitRange,
  V1MutatingWebhookConfiguration,
  V1Namespace,
  V1NetworkPolicy,
  V1ObjectMeta,
  V1PersistentVolumeClaim,
  V1Pod,
  V1Secret,
  V1Service,
} from '@kubernetes/client-node'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import type { AgentSchedule } from '../../crds/agent-schedule.ts'
import type { AgentTask } from '../../crds/agent-task.ts'
import { API_VERSION } from '../../crds/names.ts'

/** Where an object lives. Cluster-scoped objects have no namespace. */
export interface Reference {
  name: string
  namespace?: string | undefined
}

export interface KubernetesObject {
  metadata?: V1ObjectMeta
}

/**
 * An object as the API server returns it. Objects stay plain JSON, so their times are strings
 * whatever the generated types say: pass them through `new Date()`.
 */
export type Stored<T> = T & { metadata: V1ObjectMeta & { name: string; namespace: string; uid: string } }

/** An object to send. */
export type Named<T> = Omit<T, 'metadata'> & { metadata: V1ObjectMeta & Reference }

export interface Resource<T> {
  apiVersion: string
  kind: string
  plural: string
  /** Never set: it only carries the objects' type. */
  type?: T
}

function resource<T>(apiVersion: string, kind: string): Resource<T> {
  return { apiVersion, kind, plural: `${kind.toLowerCase().replace(/y$/, 'ie')}s` }
}

export const AgentRuntimes = resource<AgentRuntime>(API_VERSION, 'AgentRuntime')
export const AgentSchedules = resource<AgentSchedule>(API_VERSION, 'AgentSchedule')
export const AgentTasks = resource<AgentTask>(API_VERSION, 'AgentTask')
export const ConfigMaps = resource<V1ConfigMap>('v1', 'ConfigMap')
export const EndpointSlices = resource<V1EndpointSlice>('discovery.k8s.io/v1', 'EndpointSlice')
export const Events = resource<CoreV1Event>('v1', 'Event')
export const Leases = resource<V1Lease>('coordination.k8s.io/v1', 'Lease')
export const LimitRanges = resource<V1LimitRange>('v1', 'LimitRange')
export const Namespaces = resource<V1Namespace>('v1', 'Namespace')
export const NetworkPolicies = resource<V1NetworkPolicy>('networking.k8s.io/v1', 'NetworkPolicy')
export const Pods = resource<V1Pod>('v1', 'Pod')
export const Secrets = resource<V1Secret>('v1', 'Secret')
export const Services = resource<V1Service>('v1', 'Service')
export const VolumeClaims = resource<V1PersistentVolumeClaim>('v1', 'PersistentVolumeClaim')
export const WebhookConfigurations = resource<V1MutatingWebhookConfiguration>(
  'admissionregistration.k8s.io/v1',
  'MutatingWebhookConfiguration',
)

export function resourcePath(
  { apiVersion, plural }: Resource<unknown>,
  { namespace, name }: Partial<Reference>,
): string {
  const group = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`
  const scope = namespace ? `/namespaces/${encodeURIComponent(namespace)}` : ''
  return `${group}${scope}/${plural}${name ? `/${encodeURIComponent(name)}` : ''}`
}

export const keyOf = ({ namespace = '', name }: Reference): string => `${namespace}/${name}`

export function referenceOf(key: string): { namespace: string; name: string } {
  const [namespace = '', name = ''] = key.split('/')
  return { namespace, name }
}

export function isOwnedBy(object: KubernetesObject, owner: Stored<unknown>): boolean {
  return object.metadata?.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid) ?? false
}
