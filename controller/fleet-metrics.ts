import { runtimeStatus } from '../crds/agent-runtime.ts'
import { isFinal, PHASES } from '../crds/agent-task.ts'
import { keyOf } from '../lib/kubernetes/resources.ts'
import type { Metrics } from '../lib/metrics.ts'
import type { Cluster } from './cluster.ts'
import { ledgerOf, limitReached } from './tasks/ledger.ts'

const STATES = runtimeStatus.shape.state.unwrap().options
const UNFINISHED = PHASES.filter((phase) => !isFinal(phase))

/** What the objects' statuses say. Only the leader reports it, so that a sum over replicas counts each once. */
export function addFleetMetrics(cluster: Cluster, metrics: Metrics, isLeading: () => boolean): void {
  const gauge: Metrics['gauge'] = (name, help, labels, read) =>
    metrics.gauge(name, help, labels, (gauge) => isLeading() && read(gauge))

  gauge('runtimes', 'Runtimes by state.', ['state'], (gauge) => {
    for (const state of STATES) gauge.set({ state }, 0)
    for (const { status } of cluster.runtimes.list()) gauge.inc({ state: status?.state ?? 'Waiting' })
  })
  gauge(
    'runtime_condition',
    "1 where a runtime's condition is true, else 0.",
    ['runtime', 'condition', 'reason'],
    (gauge) => {
      for (const { metadata, status } of cluster.runtimes.list()) {
        for (const { type, status: value, reason } of status?.conditions ?? [])
          gauge.set({ runtime: keyOf(metadata), condition: type, reason }, Number(value === 'True'))
      }
    },
  )
  gauge('tasks', 'Unfinished tasks.', ['runtime', 'phase'], (gauge) => {
    for (const { metadata } of cluster.runtimes.list())
      for (const phase of UNFINISHED) gauge.set({ runtime: keyOf(metadata), phase }, 0)
    for (const { metadata, spec, status: { phase = 'Pending' } = {} } of cluster.tasks.list())
      if (!isFinal(phase)) gauge.inc({ runtime: keyOf({ ...metadata, name: spec.runtime }), phase })
  })
  gauge(
    'daily_budget_spent',
    "1 while a runtime's daily budget holds its tasks back, else 0.",
    ['runtime'],
    (gauge) => {
      for (const runtime of cluster.runtimes.list())
        gauge.set(
          { runtime: keyOf(runtime.metadata) },
          Number(limitReached(ledgerOf(runtime, Date.now()), runtime.spec.budget?.perDay) !== undefined),
        )
    },
  )
}
