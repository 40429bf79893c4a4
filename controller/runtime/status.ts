import { isDeepStrictEqual } from 'node:util'
import type { AgentRuntime, RuntimeStatus } from '../../crds/agent-runtime.ts'
import { roleOrigin } from '../../lib/hosts.ts'
import { ignoring } from '../../lib/kubernetes/client.ts'
import { AgentRuntimes, keyOf } from '../../lib/kubernetes/resources.ts'
import { AGENT_PAGE } from '../../lib/routes.ts'
import type { Cluster } from '../cluster.ts'
import { withCondition } from '../conditions.ts'
import type { Outcome } from './outcome.ts'

/** What a reconcile has learnt so far, on top of what earlier ones did. */
export type Findings = Pick<RuntimeStatus, 'archivebox'>

export async function writeStatus(
  runtime: AgentRuntime,
  findings: Findings,
  outcome: Outcome,
  cluster: Cluster,
): Promise<void> {
  const { state, reason, message } = outcome
  const { baseUrl, subdomains } = findings.archivebox ?? {}
  const observedGeneration = runtime.metadata.generation
  const ready = {
    type: 'Ready',
    status: state === 'Running' ? 'True' : 'False',
    reason,
    message,
    observedGeneration,
  } as const
  const status: RuntimeStatus = {
    observedGeneration,
    state,
    url: baseUrl && roleOrigin(baseUrl, subdomains, 'admin') + AGENT_PAGE,
    archivebox: findings.archivebox,
    conditions: withCondition(runtime.status?.conditions, ready),
  }
  if (isDeepStrictEqual(JSON.parse(JSON.stringify(status)), runtime.status)) return
  // A conflict means that the runtime has changed, and that change has queued another run.
  await cluster.api.replace(AgentRuntimes, { ...runtime, status }, '/status').catch(ignoring(404, 409))
  cluster.log.info({ runtime: keyOf(runtime.metadata), state, reason }, message)
}
