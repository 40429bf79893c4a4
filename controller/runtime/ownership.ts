import type { V1ObjectMeta } from '@kubernetes/client-node'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { OWNER_LABEL } from '../../crds/names.ts'
import {
  AgentRuntimes,
  isOwnedBy,
  type KubernetesObject,
  type Named,
  type Resource,
  type Stored,
} from '../../lib/kubernetes/resources.ts'
import type { Cache } from '../../lib/kubernetes/cache.ts'
import { ignoring } from '../../lib/kubernetes/client.ts'
import type { Cluster } from '../cluster.ts'
import { Blocked } from './outcome.ts'

/** Metadata for an object that lives and dies with its runtime. */
export function ownedMetadata(runtime: AgentRuntime, name: string, labels = {}): V1ObjectMeta & { name: string } {
  const { apiVersion, kind } = AgentRuntimes
  const { namespace, uid } = runtime.metadata
  return {
    name,
    namespace,
    labels: { 'app.kubernetes.io/managed-by': 'archivebox-agent', [OWNER_LABEL]: runtime.metadata.name, ...labels },
    ownerReferences: [{ apiVersion, kind, name: runtime.metadata.name, uid, controller: true }],
  }
}

/** Refuses an object that only happens to have the name we need. One of an earlier runtime of this name is ours. */
export function assertOurs(runtime: AgentRuntime, resource: Resource<unknown>, { metadata }: Stored<unknown>): void {
  if (isOurs(runtime, metadata)) return
  throw new Blocked(
    'NameTaken',
    `${resource.kind} "${metadata.name}" exists and is not this runtime's. Remove it, or give the AgentRuntime another name.`,
  )
}

export function isOurs(runtime: AgentRuntime, { labels, ownerReferences = [] }: V1ObjectMeta): boolean {
  const { name } = runtime.metadata
  return (
    labels?.[OWNER_LABEL] === name ||
    ownerReferences.some((owner) => owner.kind === AgentRuntimes.kind && owner.name === name)
  )
}

/** Applies an object unless the cache shows that it would change nothing. */
export async function applyOwned<T extends KubernetesObject>(
  runtime: AgentRuntime,
  resource: Resource<T>,
  cache: Cache<T>,
  object: Named<NoInfer<T>>,
  cluster: Cluster,
): Promise<Stored<T>> {
  const cached = cache.get(object.metadata)
  if (cached && contains(cached, object)) return cached
  // Creating costs the API server a fraction of what applying does, which shows when a fleet starts.
  const created = cached ? undefined : await cluster.api.create(resource, object).catch(ignoring(409))
  if (created) return created
  const current = await cluster.api.get(resource, object.metadata)
  if (current) assertOurs(runtime, resource, current)
  // Applying would leave an earlier runtime's reference beside this one's.
  if (current && !isOwnedBy(current, runtime))
    await cluster.api.patch(resource, object.metadata, {
      metadata: { ownerReferences: object.metadata.ownerReferences },
    })
  return cluster.api.apply(resource, object)
}

/** Whether `actual` has every field of `wanted`. Lists must have the same length; an absent list is an empty one. */
export function contains(actual: unknown, wanted: unknown): boolean {
  if (wanted === undefined) return true
  if (typeof wanted !== 'object' || wanted === null) return actual === wanted
  if (Array.isArray(wanted) && wanted.length !== (Array.isArray(actual) ? actual.length : 0)) return false
  return Object.entries(wanted).every(([key, value]) =>
    contains((actual as Record<string, unknown> | undefined)?.[key], value),
  )
}
