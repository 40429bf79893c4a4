import type { AgentRuntime, RuntimeStatus } from '../../crds/agent-runtime.ts'
import { timestamp } from '../../lib/time.ts'
import { roleOrigin } from '../../lib/hosts.ts'
import { ignoring } from '../../lib/kubernetes/client.ts'
import { AgentRuntimes, keyOf } from '../../lib/kubernetes/resources.ts'
import { AGENT_PAGE } from '../../lib/routes.ts'
import type { Cluster } from '../cluster.ts'
import { updateConditions, type Observation } from '../conditions.ts'
import type { BridgeFindings } from './bridge.ts'
import { recordEvents } from './events.ts'
import type { Outcome } from './outcome.ts'

/** What a reconcile has learnt so far. `archivebox` starts from what earlier ones did. */
export interface Findings {
  archivebox: NonNullable<RuntimeStatus['archivebox']>
  bridge?: BridgeFindings
  stateFolderMoved?: boolean
}

const NO_URL =
  "ArchiveBox's pod spec has no literal BASE_URL, so only ArchiveBox's own agent page can reach the agent. " +
  'For the fronted way, set spec.archivebox.url to the address at which people open ArchiveBox.'

const STATE_FOLDER_MOVED: Observation = {
  type: 'StateFolderShared',
  status: 'False',
  reason: 'StateFolderMoved',
  message:
    "ArchiveBox's OPENCODE_STATE_DIR names another folder than DATA_DIR/opencode, so the agent lacks the stock plugin's " +
    'sessions and logins, and the adopted way fails. Set spec.suspend, move that folder to DATA_DIR/opencode, unset ' +
    'OPENCODE_STATE_DIR, and resume.',
}

/** A condition that the reconcile did not get as far as has the reason why not. */
function observations(
  { archivebox, bridge, stateFolderMoved }: Findings,
  { state, reason, message }: Outcome,
): Observation[] {
  const blocked = { status: 'False', reason, message } as const
  const claimed = {
    status: 'True',
    reason: 'HostClaimed',
    message: `The gateway serves ${archivebox.baseUrl ?? ''}.`,
  } as const
  const fronted = archivebox.baseUrl ? claimed : bridge ? { ...blocked, reason: 'NoUrl', message: NO_URL } : blocked
  return [
    { type: 'Ready', ...blocked, status: state === 'Running' || state === 'Sleeping' ? 'True' : 'False' },
    { type: 'BridgeConnected', ...(bridge?.condition ?? blocked) },
    { type: 'Fronted', ...fronted },
    ...(stateFolderMoved ? [STATE_FOLDER_MOVED] : []),
  ]
}

/** An agent that cannot run has no reason to wake once it can. */
function sleepOf({ metadata: { generation }, status }: AgentRuntime, { state }: Outcome): RuntimeStatus['sleep'] {
  if (state === 'Waiting') return status?.sleep
  if (state !== 'Sleeping') return undefined
  return status?.sleep?.generation === generation ? status?.sleep : { since: timestamp(), generation }
}

export async function writeStatus(
  runtime: AgentRuntime,
  findings: Findings,
  outcome: Outcome,
  cluster: Cluster,
): Promise<void> {
  const { baseUrl, subdomains } = findings.archivebox
  const observedGeneration = runtime.metadata.generation
  const status: RuntimeStatus = {
    ...runtime.status,
    observedGeneration,
    state: outcome.state,
    sleep: sleepOf(runtime, outcome),
    awakeFor: outcome.state === 'Running' ? (outcome.awakeFor ?? runtime.status?.awakeFor) : undefined,
    restartPendingSince:
      outcome.reason === 'RestartPending' ? (runtime.status?.restartPendingSince ?? timestamp()) : undefined,
    url: baseUrl && roleOrigin(baseUrl, subdomains, 'admin') + AGENT_PAGE,
    archivebox: findings.archivebox,
    passwordDigest: outcome.passwordDigest ?? runtime.status?.passwordDigest,
    conditions: updateConditions(runtime.status?.conditions, observations(findings, outcome), observedGeneration),
  }
  const written = await cluster.api.patchStatus(AgentRuntimes, runtime, status).catch(ignoring(404, 409, 422))
  if (!written || written === runtime) return
  await recordEvents(runtime, status.conditions ?? [], cluster)
  const { state, reason, message } = outcome
  cluster.log.info(
    { runtime: keyOf(runtime.metadata), state, reason, bridge: findings.bridge?.condition.reason },
    message,
  )
}
