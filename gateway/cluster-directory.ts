import { BlockList, isIPv6 } from 'node:net'
import type { V1ConfigMap, V1Pod, V1Secret } from '@kubernetes/client-node'
import type { AgentRuntime } from '../crds/agent-runtime.ts'
import { AGENT_LABEL, agentName, bridgeName, gatewayServiceName } from '../crds/names.ts'
import { httpOrigin, serviceOrigin } from '../lib/address.ts'
import { OPENCODE_PORT, SUPERVISOR_PORT } from '../lib/agent-protocol.ts'
import { BRIDGE_PORT } from '../lib/bridge-protocol.ts'
import {
  basicAuthorization,
  openCodePassword,
  operatorBridgeToken,
  operatorKeyName,
  operatorKeyOf,
  passwordDigest,
  runtimeKey,
} from '../lib/credentials.ts'
import { hostClaims, hostnameOf, hostsName } from '../lib/hosts.ts'
import { Caches, only, type Cache } from '../lib/kubernetes/cache.ts'
import type { Kubernetes } from '../lib/kubernetes/client.ts'
import { AgentRuntimes, ConfigMaps, isOwnedBy, keyOf, Pods, Secrets, type Stored } from '../lib/kubernetes/resources.ts'
import type { Logger } from '../lib/log.ts'
import type { AgentPod, Collection, Directory, Site } from './directory.ts'

/** Changes come in bursts, and each rebuild reads every runtime. */
const SETTLE_MS = 10

/** The directory, built from watched objects. It goes on answering while the API server is away. */
export class ClusterDirectory extends Caches implements Directory {
  collections: ReadonlyMap<string, Collection[]> = new Map()
  sites: ReadonlyMap<string, Site> = new Map()
  readonly #runtimes: Cache<AgentRuntime>
  readonly #pods: Cache<V1Pod>
  readonly #hosts: Cache<V1ConfigMap>
  readonly #key: Cache<V1Secret>
  readonly #listeners: (() => void)[] = []
  #pending: NodeJS.Timeout | undefined

  constructor(kubernetes: Kubernetes, { namespace, release }: { namespace: string; release: string }, log: Logger) {
    super(kubernetes, log)
    this.#runtimes = this.watch(AgentRuntimes)
    this.#pods = this.watch(Pods, { labelSelector: AGENT_LABEL })
    this.#hosts = this.watch(ConfigMaps, only({ namespace, name: hostsName(release) }))
    this.#key = this.watch(Secrets, only({ namespace, name: operatorKeyName(release) }))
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

  #rebuild(): void {
    this.#pending = undefined
    const collections = new Map(this.#runtimes.list().map((runtime) => [runtime, this.#collectionOf(runtime)]))
    const sites = new Map<string, Site>()
    // The claim decides, since it is in the operator's namespace. The status only confirms that it is still wanted.
    for (const { host, namespace, runtime: name } of hostClaims(this.#hosts.list()[0])) {
      const runtime = this.#runtimes.get({ namespace, name })
      const collection = runtime && collections.get(runtime)
      const site = collection && siteOf(runtime, collection)
      if (site?.hostname === host) sites.set(host, site)
    }
    this.collections = Map.groupBy(collections.values(), ({ service }) => service)
    this.sites = sites
    for (const listener of this.#listeners) listener()
  }

  #collectionOf(runtime: AgentRuntime): Collection {
    const { metadata, status } = runtime
    const { namespace, uid } = metadata
    const { reason = '', message = '' } = status?.conditions?.find(({ type }) => type === 'Ready') ?? {}
    const operatorKey = operatorKeyOf(this.#key.list()[0])
    const key = operatorKey && runtimeKey(operatorKey, uid)
    const pod = this.#pods.get({ namespace, name: agentName(metadata.name) })
    const hasBridge = status?.conditions?.some(({ type, status }) => type === 'BridgeConnected' && status === 'True')
    return {
      name: keyOf(metadata),
      namespace,
      uid,
      service: gatewayServiceName(metadata.name),
      dataDir: status?.archivebox?.dataDir,
      state: status?.state ?? 'Waiting',
      reason,
      message,
      agent: key && pod && isOwnedBy(pod, runtime) ? agentIn(pod, key) : undefined,
      bridge:
        operatorKey && hasBridge
          ? {
              origin: serviceOrigin(namespace, bridgeName(metadata.name), BRIDGE_PORT),
              authorization: `Bearer ${operatorBridgeToken(operatorKey, uid)}`,
            }
          : undefined,
      version: status?.archivebox?.version,
      acceptsPassword:
        key && status?.passwordDigest
          ? (password) => passwordDigest(key, password) === status.passwordDigest
          : undefined,
    }
  }
}

function agentIn({ metadata, status }: Stored<V1Pod>, key: string): AgentPod | undefined {
  if (!status?.podIP || status.phase !== 'Running' || metadata.deletionTimestamp) return undefined
  return {
    uid: metadata.uid,
    openCode: httpOrigin(status.podIP, OPENCODE_PORT),
    supervisor: httpOrigin(status.podIP, SUPERVISOR_PORT),
    authorization: basicAuthorization(openCodePassword(key, metadata.uid)),
  }
}

function siteOf({ spec, status }: AgentRuntime, collection: Collection): Site | undefined {
  const { baseUrl = '', port } = status?.archivebox ?? {}
  const url = URL.parse(baseUrl)
  if (!url || !port) return undefined
  const { service, reverseProxy } = spec.archivebox
  return {
    ...collection,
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
