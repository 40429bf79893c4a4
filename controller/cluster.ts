import type {
  V1ConfigMap,
  V1EndpointSlice,
  V1MutatingWebhookConfiguration,
  V1NetworkPolicy,
  V1Pod,
  V1Secret,
  V1Service,
} from '@kubernetes/client-node'
import type { Dispatcher } from 'undici'
import type { AgentRuntime } from '../crds/agent-runtime.ts'
import type { AgentSchedule } from '../crds/agent-schedule.ts'
import type { AgentTask } from '../crds/agent-task.ts'
import { AGENT_LABEL, OWNER_LABEL } from '../crds/names.ts'
import { BRIDGE_CODE_FILE } from '../lib/bridge-protocol.ts'
import { operatorKeyName, sha256 } from '../lib/credentials.ts'
import { hostsName } from '../lib/hosts.ts'
import { Caches, type Cache } from '../lib/kubernetes/cache.ts'
import type { Kubernetes } from '../lib/kubernetes/client.ts'
import {
  AgentRuntimes,
  AgentSchedules,
  AgentTasks,
  ConfigMaps,
  EndpointSlices,
  NetworkPolicies,
  Pods,
  Secrets,
  Services,
  WebhookConfigurations,
} from '../lib/kubernetes/resources.ts'
import type { Logger } from '../lib/log.ts'
import type { ControllerConfig } from './config.ts'
import { webhookName } from './injection/names.ts'
import { HostClaims } from './runtime/host-claims.ts'
import { StartLimit } from './runtime/start-limit.ts'

/**
 * All that a reconcile may read or change. ArchiveBox's pods are not cached, since that would mean caching every
 * pod of the cluster: its EndpointSlices say when to read them.
 */
export class Cluster extends Caches {
  readonly api: Kubernetes
  readonly network: Dispatcher
  readonly config: ControllerConfig
  readonly log: Logger
  readonly bridgeCode: string
  readonly bridgeRevision: string
  readonly runtimes: Cache<AgentRuntime>
  readonly tasks: Cache<AgentTask>
  readonly schedules: Cache<AgentSchedule>
  readonly starts: StartLimit
  readonly agentPods: Cache<V1Pod>
  readonly configMaps: Cache<V1ConfigMap>
  readonly networkPolicies: Cache<V1NetworkPolicy>
  readonly hostClaims: HostClaims
  readonly services: Cache<V1Service>
  readonly endpointSlices: Cache<V1EndpointSlice>
  readonly hosts: Cache<V1ConfigMap>
  readonly operatorKey: Cache<V1Secret>
  readonly webhookSecret: Cache<V1Secret>
  readonly webhookConfiguration: Cache<V1MutatingWebhookConfiguration>
  readonly #turns = new Map<string, Promise<unknown>>()

  constructor({
    api,
    network,
    config,
    log,
    bridgeCode,
  }: Pick<Cluster, 'api' | 'network' | 'config' | 'log' | 'bridgeCode'>) {
    super(api, config.watchNamespaces, log)
    this.api = api
    this.network = network
    this.config = config
    this.log = log
    this.bridgeCode = bridgeCode
    this.bridgeRevision = sha256(bridgeCode)
    const { namespace, release } = config
    this.runtimes = this.watch(AgentRuntimes)
    this.tasks = this.watch(AgentTasks)
    this.schedules = this.watch(AgentSchedules)
    this.starts = new StartLimit(config.startsPerSecond)
    this.agentPods = this.watch(Pods, { labelSelector: AGENT_LABEL })
    this.configMaps = this.watch(ConfigMaps, {
      labelSelector: OWNER_LABEL,
      // A copy of the bridge's code for each runtime would be most of this process's memory.
      trim: ({ data }) =>
        data?.[BRIDGE_CODE_FILE] &&
        (data[BRIDGE_CODE_FILE] = data[BRIDGE_CODE_FILE] === bridgeCode ? bridgeCode : 'outdated'),
    })
    this.networkPolicies = this.watch(NetworkPolicies, { labelSelector: OWNER_LABEL })
    // The gateway's own are in the operator's namespace.
    this.services = this.watch(Services, { also: namespace })
    this.endpointSlices = this.watch(EndpointSlices, { also: namespace })
    this.hostClaims = new HostClaims(this)
    this.hosts = this.watchOne(ConfigMaps, { namespace, name: hostsName(release) })
    this.operatorKey = this.watchOne(Secrets, { namespace, name: operatorKeyName(release) })
    this.webhookSecret = this.watchOne(Secrets, { namespace, name: webhookName(release) })
    this.webhookConfiguration = this.watchOne(WebhookConfigurations, { name: webhookName(release) })
  }

  /** Runs the steps that name one topic one after another, for decisions that span several runtimes. */
  inTurn<T>(topic: string, step: () => Promise<T>): Promise<T> {
    const result = (this.#turns.get(topic) ?? Promise.resolve()).then(step)
    const turn = result.catch(() => undefined)
    this.#turns.set(topic, turn)
    void turn.then(() => this.#turns.get(topic) === turn && this.#turns.delete(topic))
    return result
  }
}
