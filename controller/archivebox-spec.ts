// Reading an ArchiveBox pod's spec, for discovery and for injection alike.
import { posix } from 'node:path'
import type { V1Container, V1Pod, V1VolumeMount } from '@kubernetes/client-node'

import { BRIDGE_CONTAINER } from '../crds/names.ts'

export interface ArchiveBoxSpec {
  pod: V1Pod
  container: V1Container
}

/** Undefined where the hints leave more than one container. */
export function archiveBoxContainer(
  pod: V1Pod,
  stated?: string,
  targetPort?: number | string,
): V1Container | undefined {
  const all = pod.spec?.containers.filter(({ name }) => name !== BRIDGE_CONTAINER) ?? []
  const hints = [
    ({ image = '' }: V1Container) => /(^|\/)archivebox([:@][^/]*)?$/.test(image),
    ({ name }: V1Container) => name === 'archivebox',
    ({ ports = [] }: V1Container) =>
      ports.some(({ name, containerPort }) => [name, containerPort].includes(targetPort ?? ARCHIVEBOX_PORT)),
  ]
  const candidates = stated
    ? all.filter(({ name }) => name === stated)
    : hints.reduce((left, hint) => (left.some(hint) ? left.filter(hint) : left), all)
  return candidates.length === 1 ? candidates[0] : undefined
}

export const ARCHIVEBOX_PORT = 5797

/** A variable's value where the pod spec alone gives it. Values from Secrets and ConfigMaps are not read. */
export function variable({ pod, container }: ArchiveBoxSpec, name: string, before = Infinity): string | undefined {
  const env = container.env ?? []
  const index = env.findLastIndex((entry, at) => entry.name === name && at < before)
  const { value, valueFrom } = env[index] ?? {}
  if (valueFrom?.fieldRef?.fieldPath === 'metadata.name') return pod.metadata?.name
  if (valueFrom?.fieldRef?.fieldPath === 'metadata.namespace') return pod.metadata?.namespace
  return value && expand(value, (inner) => variable({ pod, container }, inner, index))?.trim()
}

/** Replaces `$(NAME)` as the kubelet does. Gives undefined if a name has no known value. */
export function expand(text: string, lookUp: (name: string) => string | undefined): string | undefined {
  const pieces = text
    .split(/(\$\$|\$\([^)]+\))/)
    .map((piece, at) => (at % 2 === 0 ? piece : piece === '$$' ? '$' : lookUp(piece.slice(2, -1))))
  return pieces.includes(undefined) ? undefined : pieces.join('')
}

export function isAtOrBelow(path: string, parent: string): boolean {
  return !/^\.\.(\/|$)/.test(posix.relative(posix.resolve('/', parent), posix.resolve('/', path)))
}

/** The mount that holds this path. */
export function mountAt({ volumeMounts = [] }: V1Container, path: string): V1VolumeMount | undefined {
  return volumeMounts
    .filter(({ mountPath }) => isAtOrBelow(path, mountPath))
    .sort((a, b) => b.mountPath.length - a.mountPath.length)[0]
}
