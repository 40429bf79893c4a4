// The agent's pod and what it mounts, as a pure function of the spec and the collection.
import type { V1ConfigMap, V1Container, V1Pod, V1PodSpec, V1Secret } from '@kubernetes/client-node'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { AGENT_LABEL, agentName, bridgeName, GROUP } from '../../crds/names.ts'
import { serviceOrigin } from '../../lib/address.ts'
import {
  OPENCODE_PORT,
  READY_PATH,
  SETTINGS_DIR,
  SETTINGS_FILE,
  SUPERVISOR_PORT,
  type AgentSettings,
} from '../../lib/agent-protocol.ts'
import { BRIDGE_PORT } from '../../lib/bridge-protocol.ts'
import { fingerprint, sha256 } from '../../lib/credentials.ts'
import { roleOrigin } from '../../lib/hosts.ts'
import type { Named } from '../../lib/kubernetes/resources.ts'
import type { ControllerConfig } from '../config.ts'
import type { Collection } from './discovery.ts'
import { ownedMetadata } from './ownership.ts'

/** A digest of all that the pod was made from. Pods cannot be changed, so one with another digest is replaced. */
export const REVISION_ANNOTATION = `${GROUP}/revision`
/** A digest of the volume and folder, which shows two runtimes that name one collection. */
export const COLLECTION_ANNOTATION = `${GROUP}/collection`

const CA_DIR = '/etc/archivebox-agent-ca'
/** The clients reach Chrome through loopback, and ArchiveBox through its Service. */
const NEVER_PROXIED = ['localhost', '127.0.0.1', '::1', '.svc', '.cluster.local']

export interface Site {
  origin: string
  baseUrl: string | undefined
  subdomains: boolean | undefined
}

export interface AgentObjects {
  /** The runtime's. */
  key: string
  secret: Named<V1Secret>
  settings: Named<V1ConfigMap>
  pod: Named<V1Pod>
}

type PodDefaults = ControllerConfig['podDefaults']

const digest = (value: unknown): string => sha256(JSON.stringify(value)).slice(0, 16)

export function agentObjects(
  runtime: AgentRuntime,
  collection: Collection,
  site: Site,
  key: string,
  defaults: PodDefaults,
): AgentObjects {
  const name = agentName(runtime.metadata.name)
  // Named after its content and immutable, so the controller needs only the right to create Secrets.
  const secretName = `${name}-${fingerprint(key)}`
  const data = { [SETTINGS_FILE]: JSON.stringify(agentSettings(runtime, collection, site)) }
  const spec = podSpec(runtime, collection, secretName, defaults)
  const { source, subPath } = collection.root
  const annotations = {
    [REVISION_ANNOTATION]: digest([spec, data]),
    [COLLECTION_ANNOTATION]: digest([source.persistentVolumeClaim?.claimName ?? source, subPath]),
  }
  const labels = { [AGENT_LABEL]: runtime.metadata.name }
  return {
    key,
    secret: { metadata: ownedMetadata(runtime, secretName), immutable: true, stringData: { key } },
    settings: { metadata: ownedMetadata(runtime, name), data },
    pod: { metadata: { ...ownedMetadata(runtime, name, labels), annotations }, spec },
  }
}

function agentSettings({ metadata, spec }: AgentRuntime, { dataDir }: Collection, site: Site): AgentSettings {
  const base = site.baseUrl ?? site.origin
  return {
    dataDir,
    archiveboxOrigin: site.origin,
    bridgeOrigin: serviceOrigin(metadata.namespace, bridgeName(metadata.name), BRIDGE_PORT),
    urls: {
      base,
      admin: `${roleOrigin(base, site.subdomains, 'admin')}/admin`,
      api: `${roleOrigin(base, site.subdomains, 'api')}/api/`,
    },
    config: spec.opencode?.config ?? {},
    instructions: spec.instructions ?? '',
    allowKeylessProvider: spec.opencode?.allowKeylessProvider ?? false,
    allowSharing: spec.opencode?.allowSharing ?? false,
    idleTimeout: spec.idleTimeout,
    caBundle: spec.network?.caBundle && `${CA_DIR}/${spec.network.caBundle.key}`,
  }
}

function podSpec(runtime: AgentRuntime, collection: Collection, secretName: string, defaults: PodDefaults): V1PodSpec {
  const mounts = [collection.root, ...collection.nested]
  // The kubelet cannot mount one claim under two volume names.
  const sources = [...new Set(mounts.map(({ source }) => JSON.stringify(source)))]
  const volumeName = (source: object) => `collection-${sources.indexOf(JSON.stringify(source))}`
  const volumes = new Map(mounts.map(({ source }) => [volumeName(source), { name: volumeName(source), ...source }]))
  const { caBundle } = runtime.spec.network ?? {}
  const volumeMounts = [
    ...(caBundle ? [{ name: 'ca', mountPath: CA_DIR, readOnly: true }] : []),
    ...mounts.map(({ source, ...mount }) => ({ name: volumeName(source), ...mount })),
    { name: 'tmp', mountPath: '/tmp' },
    { name: 'settings', mountPath: SETTINGS_DIR, readOnly: true },
  ]
  const onNode = { matchFields: [{ key: 'metadata.name', operator: 'In', values: [collection.node] }] }
  return {
    // The controller starts a new pod. A restart in place would hold the volume while the operator is down.
    restartPolicy: 'Never',
    terminationGracePeriodSeconds: 15,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    runtimeClassName: runtime.spec.runtimeClassName,
    imagePullSecrets: runtime.spec.imagePullSecrets,
    // SQLite's write-ahead log works only between processes of one node.
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [onNode] } } },
    tolerations: collection.tolerations,
    securityContext: { ...collection.identity, runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [{ ...container(runtime, secretName, defaults), volumeMounts }],
    volumes: [
      ...volumes.values(),
      // Optional, or the pod would wait for it without a word. The supervisor reports it instead.
      ...(caBundle ? [{ name: 'ca', configMap: { name: caBundle.name, optional: true } }] : []),
      { name: 'tmp', emptyDir: {} },
      { name: 'settings', configMap: { name: agentName(runtime.metadata.name) } },
    ],
  }
}

/** Programs differ in which case they read. */
function proxyVariables({ network }: AgentRuntime['spec']): { name: string; value: string }[] {
  if (!network?.proxy) return []
  const { url, except = [] } = network.proxy
  const values = {
    HTTP_PROXY: url.trim(),
    HTTPS_PROXY: url.trim(),
    NO_PROXY: [...NEVER_PROXIED, ...except.map((host) => host.trim())].join(','),
  }
  return Object.entries(values).flatMap(([name, value]) => [name, name.toLowerCase()].map((name) => ({ name, value })))
}

function container({ spec }: AgentRuntime, secretName: string, defaults: PodDefaults): V1Container {
  const { requests, limits } = spec.resources ?? defaults.resources ?? {}
  const asText = (amounts = {}) =>
    Object.fromEntries(Object.entries(amounts).map(([name, amount]) => [name, String(amount)]))
  return {
    name: 'agent',
    image: spec.image ?? defaults.image,
    imagePullPolicy: spec.imagePullPolicy ?? defaults.imagePullPolicy,
    envFrom: spec.envFrom,
    env: [
      ...proxyVariables(spec).filter(({ name }) => !spec.env?.some((own) => own.name === name)),
      ...(spec.env ?? []),
      { name: 'ARCHIVEBOX_AGENT_KEY', valueFrom: { secretKeyRef: { name: secretName, key: 'key' } } },
      { name: 'ARCHIVEBOX_AGENT_POD_UID', valueFrom: { fieldRef: { fieldPath: 'metadata.uid' } } },
    ],
    ports: [
      { name: 'opencode', containerPort: OPENCODE_PORT },
      { name: 'supervisor', containerPort: SUPERVISOR_PORT },
    ],
    readinessProbe: { httpGet: { path: READY_PATH, port: 'supervisor' }, periodSeconds: 1, timeoutSeconds: 3 },
    resources: { requests: asText(requests), limits: asText(limits) },
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
  }
}
