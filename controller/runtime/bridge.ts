// Gives the bridge its code, gives the agent a way to it, and finds out how it is.
import { isIPv6 } from 'node:net'
import type { V1Pod } from '@kubernetes/client-node'
import { z } from 'zod'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { bridgeName, GROUP } from '../../crds/names.ts'
import { httpOrigin } from '../../lib/address.ts'
import { askBridge, bridgeAt } from '../../lib/bridge-client.ts'
import {
  BRIDGE_ACCESS_FILE,
  BRIDGE_CODE_FILE,
  BRIDGE_PORT,
  BRIDGE_PROBLEMS,
  STATUS_PATH,
  type BridgeAccess,
  type BridgeStatus,
} from '../../lib/bridge-protocol.ts'
import { bridgeToken, operatorBridgeToken, runtimeKey, sha256 } from '../../lib/credentials.ts'
import { ignoring } from '../../lib/kubernetes/client.ts'
import { ConfigMaps, Pods, type Stored } from '../../lib/kubernetes/resources.ts'
import type { Cluster } from '../cluster.ts'
import { bridgeCondition, missingBridge, type BridgeCondition } from './bridge-diagnosis.ts'
import { applyOwnedService, type OwnedService } from './owned-service.ts'
import { applyOwned, isOurs, ownedMetadata } from './ownership.ts'

const NUDGE_ANNOTATION = `${GROUP}/refresh`
const STATUS_LIMITS = { maxBytes: 4096, deadlineMs: 3000 }
const NUDGE_EVERY_MS = 10_000
/** A bridge that has been out for longer than this is not about to come back by itself. */
const SETTLING_MS = 180_000

/** The agent can run code in that pod, so nothing but these comes out of it. */
const bridgeStatus = z.object({
  revision: z.string().max(64),
  version: z
    .string()
    .regex(/^[\w.+-]{1,40}$/)
    .optional(),
  uid: z.int().min(1).max(2_147_483_647),
  gid: z.int().min(0).max(2_147_483_647),
  stateFolderMoved: z.boolean().optional(),
  problem: z.enum(BRIDGE_PROBLEMS).optional(),
}) satisfies z.ZodType<BridgeStatus>

export async function applyBridgeCode(runtime: AgentRuntime, operatorKey: string, cluster: Cluster): Promise<void> {
  const { name, uid } = runtime.metadata
  const access: BridgeAccess = {
    runtime: sha256(bridgeToken(runtimeKey(operatorKey, uid))),
    operator: sha256(operatorBridgeToken(operatorKey, uid)),
  }
  const data = { [BRIDGE_CODE_FILE]: cluster.bridgeCode, [BRIDGE_ACCESS_FILE]: JSON.stringify(access) }
  await applyOwned(
    runtime,
    ConfigMaps,
    cluster.configMaps,
    { metadata: ownedMetadata(runtime, bridgeName(name)), data },
    cluster,
  )
}

/** It leads to the one pod that the agent follows; the label may be on others too. */
export function applyBridgeService(runtime: AgentRuntime, pod: V1Pod | undefined, cluster: Cluster): Promise<void> {
  const ports = [{ name: 'bridge', port: BRIDGE_PORT, protocol: 'TCP' }]
  const addresses = pod?.status?.podIPs?.map(({ ip }) => ip) ?? []
  const service: OwnedService = {
    name: bridgeName(runtime.metadata.name),
    spec: { ports },
    endpoints: (type) => ({
      ports,
      endpoints: addresses.filter((ip) => isIPv6(ip) === (type === 'IPv6')).map((ip) => ({ addresses: [ip] })),
    }),
  }
  return applyOwnedService(runtime, service, cluster)
}

export async function clearBridgeService(runtime: AgentRuntime, cluster: Cluster): Promise<void> {
  const service = cluster.services.get({
    namespace: runtime.metadata.namespace,
    name: bridgeName(runtime.metadata.name),
  })
  if (service && isOurs(runtime, service.metadata)) await applyBridgeService(runtime, undefined, cluster)
}

export interface BridgeFindings {
  condition: BridgeCondition
  status?: BridgeStatus
  /** It is expected to change by itself soon. */
  settling: boolean
}

export async function inspectBridge(
  runtime: AgentRuntime,
  pod: Stored<V1Pod>,
  operatorKey: string,
  cluster: Cluster,
): Promise<BridgeFindings> {
  const missing = missingBridge(runtime, pod)
  if (missing) return { condition: missing, settling: false }
  const address = pod.status?.podIP
  const bridge = address ? bridgeAt(httpOrigin(address, BRIDGE_PORT), runtime, operatorKey) : undefined
  const status =
    bridge &&
    (await askBridge(cluster.network, bridge, STATUS_PATH, bridgeStatus, STATUS_LIMITS).catch(() => undefined))
  const isCurrent = status?.revision === cluster.bridgeRevision
  if (!isCurrent) await nudge(pod, cluster)
  const condition = bridgeCondition(pod, status, isCurrent)
  return { condition, status, settling: condition.reason !== 'Connected' && isRecent(runtime, pod) }
}

function isRecent({ status }: AgentRuntime, pod: V1Pod): boolean {
  const previous = status?.conditions?.find(({ type }) => type === 'BridgeConnected')
  const times = [pod.metadata?.creationTimestamp, previous?.lastTransitionTime].map((time) =>
    new Date(time ?? 0).getTime(),
  )
  return previous?.status !== 'False' || Date.now() - Math.max(...times) < SETTLING_MS
}

/** The kubelet takes a minute or more to refresh a mounted ConfigMap, but a second if the pod changes. Nothing restarts. */
async function nudge(pod: Stored<V1Pod>, { api }: Cluster): Promise<void> {
  if (Date.now() - Date.parse(pod.metadata.annotations?.[NUDGE_ANNOTATION] ?? '') < NUDGE_EVERY_MS) return
  await api
    .patch(Pods, pod.metadata, { metadata: { annotations: { [NUDGE_ANNOTATION]: new Date().toISOString() } } })
    .catch(ignoring(403, 404))
}
