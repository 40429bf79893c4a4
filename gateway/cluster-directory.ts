import { BlockList, isIPv6 } from 'node:net'
import type { V1ConfigMap, V1Pod, V1Secret } from '@kubernetes/client-node'
import type { AgentRuntime } from '../crds/agent-runtime.ts'
import { AGENT_LABEL, agentName, gatewayServiceName } from '../crds/names.ts'
import { serviceOrigin } from '../lib/address.ts'
import { agentIn } from '../lib/agent-pod.ts'
import { bridgeOf } from '../lib/bridge-client.ts'
import { operatorKeyName, operatorKeyOf, passwordDigest, runtimeKey } from '../lib/credentials.ts'
import { hostClaims, hostnameOf, hostsName, roleOrigin } from '../lib/hosts.ts'
import { Caches, type Cache } from '../lib/kubernetes/cache.ts'
import type { Kubernetes } from '../lib/kubernetes/client.ts'
import { AgentRuntimes, ConfigMaps, isOwnedBy, keyOf, Pods, Secrets, type Stored } from '../lib/kubernetes/resources.ts'
import type { Logger } from '../lib/log.ts'
import { AGENT_PAGE } from '../lib/routes.ts'
import { wake } from '../lib/wake.ts'
import type { Collection, Directory, Site } from './directory.ts'

/** Changes come in bursts, and each rebuild reads every runtime. */
const SETTLE_MS = 10

interface Entry {
  pod: Stored<V1Pod> | undefined
  operatorKey: string | undefined
  collection: Collection
  site: Site | undefined
}

/** The directory, built from watched objects. It goes on answering while the API server is away. */
export class ClusterDirectory extends Caches implements Directory {
  collections: ReadonlyMap<string, Collection[]> = new Map()
  sites: ReadonlyMap<string, Site> = new Map()
  readonly #runtimes: Cache<AgentRuntime>
  readonly #pods: Cache<V1Pod>
  readonly #hosts: Cache<V1ConfigMap>
  readonly #key: Cache<V1Secret>
  readonly #api: Kubernetes
  /** A rebuild works out only what has changed. */
  readonly #entries = new WeakMap<AgentRuntime, Entry>()
  readonly #listeners: (() => void)[] = []
  #pending: NodeJS.Timeout | undefined

  constructor(
    kubernetes: Kubernetes,
    { namespace, release, watchNamespaces }: { namespace: string; release: string; watchNamespaces: string[] },
    log: Logger,
  ) {
    super(kubernetes, watchNamespaces, log)
    this.#api = kubernetes
    this.#runtimes = this.watch(AgentRuntimes)
    this.#pods = this.watch(Pods, { labelSelector: AGENT_LABEL })
    this.#hosts = this.watchOne(ConfigMaps, { namespace, name: hostsName(release) })
    this.#key = this.watchOne(Secrets, { namespace, name: operatorKeyName(release) })
    for (const cache of [this.#runtimes, this.#pods, this.#hosts, this.#key]) {
      cache.onChange(() => (this.#pending ??= setTimeout(() => this.#rebuild(), SETTLE_MS)))
    }
  }

  override get synced(): Promise<unknown> {
    return super.synced.then(() => this.#rebuild())
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener)
  }

  wake({ namespace, runtime: name }: Collection): Promise<unknown> {
    return wake(this.#api, { namespace, name })
  }

  #rebuild(): void {
    this.#pending = undefined
    const entries = new Map(this.#runtimes.list().map((runtime) => [keyOf(runtime.metadata), this.#entryOf(runtime)]))
    const sites = new Map<string, Site>()
    // The claim decides, since it is in the operator's namespace. The status only confirms that it is still wanted.
    for (const { host, namespace, runtime: name } of hostClaims(this.#hosts.list()[0])) {
      const site = entries.get(keyOf({ namespace, name }))?.site
      if (site?.hostname === host) sites.set(host, site)
    }
    this.collections = Map.groupBy(
      [...entries.values()].map(({ collection }) => collection),
      ({ service }) => service,
    )
    this.sites = sites
    for (const listener of this.#listeners) listener()
  }

  #entryOf(runtime: AgentRuntime): Entry {
    const pod = this.#pods.get({ namespace: runtime.metadata.namespace, name: agentName(runtime.metadata.name) })
    const operatorKey = operatorKeyOf(this.#key.list()[0])
    const known = this.#entries.get(runtime)
    if (known && known.pod === pod && known.operatorKey === operatorKey) return known
    const collection = collectionOf(runtime, pod, operatorKey)
    const entry = { pod, operatorKey, collection, site: siteOf(runtime, collection) }
    this.#entries.set(runtime, entry)
    return entry
  }
}

function collectionOf(
  runtime: AgentRuntime,
  pod: Stored<V1Pod> | undefined,
  operatorKey: string | undefined,
): Collection {
  const { metadata, spec, status } = runtime
  const { namespace, uid } = metadata
  const { reason = '', message = '' } = status?.conditions?.find(({ type }) => type === 'Ready') ?? {}
  const key = operatorKey && runtimeKey(operatorKey, uid)
  return {
    name: keyOf(metadata),
    namespace,
    runtime: metadata.name,
    uid,
    service: gatewayServiceName(metadata.name),
    dataDir: status?.archivebox?.dataDir,
    state: status?.state ?? 'Waiting',
    reason,
    message,
    isAsleep: status?.sleep !== undefined,
    suspended: spec.suspend,
    maxQueuedTasks: spec.maxQueuedTasks,
    usage: status?.usage,
    agent: key && pod && isOwnedBy(pod, runtime) ? agentIn(pod, key) : undefined,
    bridge: operatorKey ? bridgeOf(runtime, operatorKey) : undefined,
    version: status?.archivebox?.version,
    acceptsPassword:
      key && status?.passwordDigest ? (password) => passwordDigest(key, password) === status.passwordDigest : undefined,
  }
}

function siteOf({ spec, status }: AgentRuntime, collection: Collection): Site | undefined {
  const { baseUrl = '', port, subdomains = false } = status?.archivebox ?? {}
  const url = URL.parse(baseUrl)
  if (!url || !port) return undefined
  const { service, reverseProxy } = spec.archivebox
  return {
    ...collection,
    baseUrl,
    subdomains,
    agentPage: roleOrigin(baseUrl, subdomains, 'admin') + AGENT_PAGE,
    hostname: hostnameOf(url),
    scheme: url.protocol.slice(0, -1),
    archivebox: serviceOrigin(collection.namespace, service, port),
    frontDoor: spec.frontDoor,
    proxyLogin: reverseProxy && {
      // Django reads `_` and `-` in this setting alike.
      header: reverseProxy.userHeader.toLowerCase().replaceAll('_', '-'),
      trusted: addressList(reverseProxy.trustedProxies),
    },
  }
}

/** The API server has checked that each entry is an address or a range. */
function addressList(entries: string[]): BlockList {
  const list = new BlockList()
  for (const entry of entries) {
    const [address = '', prefix] = entry.trim().split('/')
    const family = isIPv6(address) ? 'ipv6' : 'ipv4'
    if (prefix) list.addSubnet(address, Number(prefix), family)
    else list.addAddress(address, family)
  }
  return list
}
