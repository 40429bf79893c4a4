import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { runtimeKey } from '../../lib/credentials.ts'
import { isRefusal } from '../../lib/kubernetes/client.ts'
import { AgentRuntimes, type Reference } from '../../lib/kubernetes/resources.ts'
import type { Cluster } from '../cluster.ts'
import { ensureOperatorKey } from '../operator-key.ts'
import { findAgentPod, runAgent, stopAgent } from './agent-lifecycle.ts'
import { agentObjects } from './agent-objects.ts'
import { askArchiveBox } from './archivebox-answer.ts'
import { findArchiveBoxPod, findService } from './archivebox-pod.ts'
import { applyBridgeCode, applyBridgeService, clearBridgeService, inspectBridge } from './bridge.ts'
import { assertShareable } from './claims.ts'
import { discoverBaseUrl, discoverCollection, hasMovedStateFolder, parseBaseUrl } from './discovery.ts'
import { applyGatewayService } from './gateway-service.ts'
import { applyNetworkPolicy } from './network-policy.ts'
import { Blocked, RESYNC_MS, SOON_MS, waiting, type Outcome } from './outcome.ts'
import { writeStatus, type Findings } from './status.ts'

/** Brings one runtime's objects in line with its spec. Resolves to the milliseconds until the next look. */
export async function reconcileRuntime(reference: Reference, cluster: Cluster): Promise<number | undefined> {
  // Read afresh: the cache may not show the status that the last run wrote.
  const runtime = await cluster.api.get(AgentRuntimes, reference)
  if (!runtime || runtime.metadata.deletionTimestamp) return undefined // Owner references clean up.

  const findings: Findings = { archivebox: { ...runtime.status?.archivebox } }
  const outcome = await converge(runtime, findings, cluster).catch(async (error: unknown) => {
    if (error instanceof Blocked) {
      await stopAgent(runtime, cluster)
      // The address that it led to may become another pod's.
      if (!findings.bridge) await clearBridgeService(runtime, cluster)
      return error.outcome
    }
    if (isRefusal(error))
      return waiting('ObjectRefused', `The API server refused one of the agent's objects: ${error.message}`)
    throw error
  })
  await writeStatus(runtime, findings, outcome, cluster)
  return findings.bridge?.settling ? Math.min(outcome.againMs, SOON_MS) : outcome.againMs
}

/** Fills in `findings` as it goes, so that the gateway can reach ArchiveBox even when a later step is blocked. */
async function converge(runtime: AgentRuntime, findings: Findings, cluster: Cluster): Promise<Outcome> {
  const found = findings.archivebox
  const operatorKey = await ensureOperatorKey(cluster)
  await applyGatewayService(runtime, cluster)
  await applyBridgeCode(runtime, operatorKey, cluster)

  const service = findService(runtime, cluster)
  found.port = service.port.port
  // A URL in the spec is claimed before ArchiveBox runs, so that the front door is there when it does.
  const { url } = runtime.spec.archivebox
  if (url) await publish(runtime, parseBaseUrl(url), findings, cluster)

  await applyNetworkPolicy(runtime, service, cluster)
  const pod = await findAgentPod(runtime, cluster)
  const archivebox = await findArchiveBoxPod(runtime, service, pod, cluster)
  if (!url) await publish(runtime, discoverBaseUrl(archivebox), findings, cluster)

  await applyBridgeService(runtime, archivebox.pod, cluster)
  findings.bridge = await inspectBridge(runtime, archivebox.pod, operatorKey, cluster)
  const { version = found.version, uid = found.uid, gid = found.gid } = findings.bridge.status ?? {}
  Object.assign(found, { version, uid, gid })

  const collection = discoverCollection(runtime, archivebox, found)
  found.dataDir = collection.dataDir
  findings.stateFolderMoved =
    findings.bridge.status?.stateFolderMoved ?? hasMovedStateFolder(archivebox, collection.dataDir)
  if (pod?.status?.phase !== 'Running' && !runtime.status?.sleep) await assertShareable(runtime, collection, cluster)
  const answer = await askArchiveBox(service.origin, found.baseUrl, cluster.network)
  if (answer.reachable) found.subdomains = answer.subdomains
  if (runtime.spec.suspend) {
    await stopAgent(runtime, cluster)
    const message = 'The agent is suspended. Set spec.suspend to false to start it.'
    return { state: 'Suspended', reason: 'Suspended', message, againMs: RESYNC_MS }
  }
  // An ArchiveBox that is only slow is no reason to end a running agent's work.
  if (!answer.reachable && !pod) return answer.outcome

  const site = { origin: service.origin, baseUrl: found.baseUrl, subdomains: found.subdomains }
  const wanted = agentObjects(
    runtime,
    collection,
    site,
    runtimeKey(operatorKey, runtime.metadata.uid),
    cluster.config.podDefaults,
  )
  return runAgent(runtime, pod, wanted, cluster)
}

/** A URL is in the status only while its host is this runtime's. */
async function publish(
  runtime: AgentRuntime,
  baseUrl: string | undefined,
  { archivebox }: Findings,
  cluster: Cluster,
): Promise<void> {
  delete archivebox.baseUrl
  if (baseUrl) await cluster.hostClaims.claim(runtime, baseUrl)
  archivebox.baseUrl = baseUrl
}
