// What the gateway knows about the collections that it serves.
import type { BlockList } from 'node:net'
import type { RuntimeState, Usage } from '../crds/agent-runtime.ts'
import type { AgentPod } from '../lib/agent-pod.ts'
import type { Bridge } from '../lib/bridge-client.ts'

/** One collection. A change gives a new object, so hold on to one only for the length of a request. */
export interface Collection {
  /** `namespace/name`, for logs. */
  name: string
  namespace: string
  runtime: string
  /** The runtime's, so a runtime made again under the same name is another collection. */
  uid: string
  /** The name of its gateway Service. */
  service: string
  dataDir?: string
  state: RuntimeState
  reason: string
  message: string
  /** Nobody has asked it to wake yet. */
  isAsleep: boolean
  suspended: boolean
  maxQueuedTasks: number
  usage?: Usage
  agent?: AgentPod
  /** Present while it is known to answer. */
  bridge?: Bridge
  /** ArchiveBox's. */
  version?: string
  /** Whether this is its `opencode/server_password`. Absent until its agent has first started. */
  acceptsPassword?: (password: string) => boolean
}

/** A collection that has a public host. */
export interface Site extends Collection {
  baseUrl: string
  subdomains: boolean
  agentPage: string
  hostname: string
  scheme: string
  /** ArchiveBox's address inside the cluster. */
  archivebox: string
  frontDoor: boolean
  proxyLogin?: { header: string; trusted: BlockList }
}

export interface Directory {
  /** By `service`, which several namespaces may have. */
  readonly collections: ReadonlyMap<string, Collection[]>
  /** By exact, lower-case hostname. */
  readonly sites: ReadonlyMap<string, Site>
  onChange(listener: () => void): void
  wake(collection: Collection): Promise<unknown>
}

/** Neither waking nor waiting will bring it an agent. */
export const isStopped = ({ state }: Collection): boolean => state === 'Waiting' || state === 'Suspended'

/** The collection as it is now, unless its runtime has gone. */
export const currentState = ({ collections }: Directory, { service, uid }: Collection): Collection | undefined =>
  collections.get(service)?.find((collection) => collection.uid === uid)

const HOST = /^([a-z0-9_.-]{1,253}?|\[[0-9a-f:.]+\])\.?(?::\d{1,5})?$/

/** The hostname in a Host header, or undefined if that is not a host and an optional port. */
export const hostnameIn = (host: string): string | undefined => HOST.exec(host.toLowerCase())?.[1]

/** The site of this hostname or of its nearest parent. */
export function findSite({ sites }: Pick<Directory, 'sites'>, hostname: string): Site | undefined {
  const dot = hostname.indexOf('.')
  return sites.get(hostname) ?? (dot < 0 ? undefined : findSite({ sites }, hostname.slice(dot + 1)))
}
