// What ArchiveBox's pod spec says about its collection, with the runtime's overrides applied.
import { posix } from 'node:path'
import type { V1PodSecurityContext, V1Toleration, V1Volume, V1VolumeMount } from '@kubernetes/client-node'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { isStateFolderMoved, STATE_FOLDER_SETTING } from '../../lib/state-folder.ts'
import { expand, isAtOrBelow, mountAt, variable } from '../archivebox-spec.ts'
import type { ArchiveBoxPod } from './archivebox-pod.ts'
import { Blocked } from './outcome.ts'

/** What ArchiveBox's image uses when nothing else is set. */
const DEFAULT_DATA_DIR = '/data'
const DEFAULT_ID = 911

/** Volumes that hold no collection data, or that a second pod would get its own empty copy of. */
const PRIVATE_SOURCES = ['emptyDir', 'configMap', 'secret', 'projected', 'downwardAPI', 'ephemeral', 'image']

export interface Mount {
  source: Omit<V1Volume, 'name'>
  mountPath: string
  subPath?: string
  readOnly?: boolean
}

export interface Collection {
  dataDir: string
  root: Mount
  nested: Mount[]
  node: string
  tolerations: V1Toleration[]
  identity: Pick<V1PodSecurityContext, 'runAsUser' | 'runAsGroup' | 'supplementalGroups' | 'seLinuxOptions'>
}

/** The user that the bridge has seen ArchiveBox's server run as. */
interface Reported {
  uid?: number
  gid?: number
}

export function discoverCollection(
  runtime: AgentRuntime,
  archivebox: ArchiveBoxPod,
  reported: Reported = {},
): Collection {
  const stated = runtime.spec.archivebox
  const { pod, container } = archivebox
  const dataDir = posix.resolve(
    container.workingDir ?? DEFAULT_DATA_DIR,
    stated.dataDir ?? variable(archivebox, 'DATA_DIR') ?? DEFAULT_DATA_DIR,
  )
  const nested = (container.volumeMounts ?? [])
    .filter(
      ({ mountPath }) => stated.nestedMounts && isAtOrBelow(mountPath, dataDir) && !isAtOrBelow(dataDir, mountPath),
    )
    .flatMap((mount) => sharedMount(archivebox, mount) ?? [])
  return {
    dataDir,
    root: rootMount(runtime, archivebox, dataDir),
    nested,
    node: pod.spec?.nodeName ?? '',
    tolerations: stated.tolerations ?? pod.spec?.tolerations ?? [],
    identity: identity(runtime, archivebox, reported),
  }
}

/** As far as the pod spec shows. The bridge also sees ArchiveBox's stored configuration. */
export const hasMovedStateFolder = (archivebox: ArchiveBoxPod, dataDir: string): boolean =>
  isStateFolderMoved(dataDir, variable(archivebox, STATE_FOLDER_SETTING))

export function discoverBaseUrl(archivebox: ArchiveBoxPod): string | undefined {
  const value = variable(archivebox, 'BASE_URL')
  // ArchiveBox reads a BASE_URL without a scheme as http.
  return value ? parseBaseUrl(value.includes('://') ? value : `http://${value}`) : undefined
}

/** The origin, as a browser would spell it. Like ArchiveBox, this reads `*.host` as `host`. */
export function parseBaseUrl(text: string): string {
  const url = URL.parse(text.trim().replace('://*.', '://'))
  if (url && /^https?:$/.test(url.protocol) && url.hostname.length <= 253) return url.origin
  throw new Blocked('UrlInvalid', `"${text}" is not an http or https address. Correct spec.archivebox.url.`)
}

function sharedMount(archivebox: ArchiveBoxPod, mount: V1VolumeMount, statedSubPath?: string): Mount | undefined {
  const { name, ...source } = archivebox.pod.spec?.volumes?.find(({ name }) => name === mount.name) ?? { name: '' }
  if (!name || PRIVATE_SOURCES.some((kind) => kind in source)) return undefined
  const subPath =
    statedSubPath ??
    (mount.subPathExpr ? expand(mount.subPathExpr, (name) => variable(archivebox, name)) : (mount.subPath ?? ''))
  if (subPath === undefined) {
    throw new Blocked(
      'DiscoveryFailed',
      `The subPathExpr of ArchiveBox's mount at ${mount.mountPath} uses a variable that its pod spec does not spell out. ` +
        'Set spec.archivebox.subPath, or nestedMounts: false for a mount below the collection.',
    )
  }
  return { source, mountPath: posix.resolve('/', mount.mountPath), subPath: tidy(subPath), readOnly: mount.readOnly }
}

const tidy = (subPath: string): string | undefined => posix.resolve('/', subPath).slice(1) || undefined

function rootMount(runtime: AgentRuntime, archivebox: ArchiveBoxPod, dataDir: string): Mount {
  const { claimName, subPath } = runtime.spec.archivebox
  const closest = mountAt(archivebox.container, dataDir)
  const mount = closest && sharedMount(archivebox, closest, subPath)
  const source = claimName ? { persistentVolumeClaim: { claimName } } : mount?.source
  if (!source) {
    throw new Blocked(
      'DiscoveryFailed',
      `Container "${archivebox.container.name}" has no persistent volume at ${dataDir} that a second pod can mount. ` +
        'Keep the collection on a claim, or set spec.archivebox.dataDir to where it is.',
    )
  }
  // Where the collection is one folder of a larger mount, the agent gets that folder alone.
  const discovered = mount ? posix.join(mount.subPath ?? '', posix.relative(mount.mountPath, dataDir)) : ''
  return { source, mountPath: dataDir, subPath: tidy(subPath ?? discovered) }
}

function identity(
  runtime: AgentRuntime,
  archivebox: ArchiveBoxPod,
  { uid = DEFAULT_ID, gid = DEFAULT_ID }: Reported,
): Collection['identity'] {
  const stated = runtime.spec.archivebox
  const { fsGroup, supplementalGroups = [], ...ofPod } = archivebox.pod.spec?.securityContext ?? {}
  const { runAsUser, runAsGroup, seLinuxOptions } = { ...ofPod, ...archivebox.container.securityContext }
  const fromEnv = (name: string) => Number(/^\d{1,9}$/.exec(variable(archivebox, name) ?? '')?.[0]) || undefined
  // Started as root, ArchiveBox's entrypoint drops to PUID and PGID, or the data's owner. Started as anyone else, it stays as it is.
  return {
    runAsUser: stated.runAsUser ?? (runAsUser || fromEnv('PUID')) ?? uid,
    runAsGroup: stated.runAsGroup ?? (runAsUser ? runAsGroup : undefined) ?? fromEnv('PGID') ?? gid,
    // As fsGroup it would make the kubelet walk the whole collection.
    supplementalGroups: stated.supplementalGroups ?? [
      ...new Set([...supplementalGroups, ...(fsGroup === undefined ? [] : [fsGroup])]),
    ],
    seLinuxOptions: stated.seLinuxOptions ?? seLinuxOptions,
  }
}
