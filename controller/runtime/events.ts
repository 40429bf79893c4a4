import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import type { Condition } from '../../crds/fields.ts'
import { timestamp } from '../../lib/time.ts'
import { AgentRuntimes, Events, keyOf } from '../../lib/kubernetes/resources.ts'
import type { Cluster } from '../cluster.ts'

/** False, and yet as they should be. */
const ORDINARY = ['Starting', 'StartQueued', 'Restarting', 'Suspended']

const faultsIn = (conditions: Condition[] = []): Map<string, string> =>
  new Map(
    conditions
      .filter(({ status, reason }) => status === 'False' && !ORDINARY.includes(reason))
      .map(({ reason, message }) => [reason, message]),
  )

/** One Event when a fault appears and one when it clears. They show what a condition held only briefly, such as an OOM kill. */
export async function recordEvents(
  runtime: AgentRuntime,
  conditions: Condition[],
  { api, log }: Cluster,
): Promise<void> {
  const [before, after] = [faultsIn(runtime.status?.conditions), faultsIn(conditions)]
  const cleared = [...before.keys()].filter((reason) => !after.has(reason))
  const events = [
    ...[...after]
      .filter(([reason]) => !before.has(reason))
      .map(([reason, message]) => ({ type: 'Warning', reason, message })),
    ...(cleared.length > 0
      ? [{ type: 'Normal', reason: 'Cleared', message: `No longer reported: ${cleared.join(', ')}.` }]
      : []),
  ]
  const { name, namespace, uid } = runtime.metadata
  const { apiVersion, kind } = AgentRuntimes
  const now = timestamp() as unknown as Date
  for (const event of events) {
    await api
      .create(Events, {
        metadata: { namespace, name: '', generateName: `${name}.` },
        involvedObject: { apiVersion, kind, namespace, name, uid },
        source: { component: 'archivebox-agent' },
        ...{ ...event, count: 1, firstTimestamp: now, lastTimestamp: now },
      })
      .catch((error: unknown) =>
        log.warn({ runtime: keyOf(runtime.metadata), err: error }, 'could not record an Event'),
      )
  }
}
