// Writes tasks' statuses and the ledger, and counts what has been written.
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { isFinal, isPending, PHASES, type AgentTask, type TaskStatus } from '../../crds/agent-task.ts'
import { ignoring } from '../../lib/kubernetes/client.ts'
import { mergePatch } from '../../lib/kubernetes/merge-patch.ts'
import { AgentRuntimes, AgentTasks, keyOf } from '../../lib/kubernetes/resources.ts'
import type { Metrics } from '../../lib/metrics.ts'
import type { Cluster } from '../cluster.ts'
import type { Ledger } from './ledger.ts'
import { nextStatus } from './status.ts'
import type { Verdict } from './verdicts.ts'

const WAIT_SECONDS = [1, 5, 30, 120, 600, 3600, 21_600]

export class Records {
  readonly #cluster: Cluster
  readonly #finished
  readonly #queueWait
  readonly #tokens
  readonly #cost

  constructor(cluster: Cluster, metrics: Metrics) {
    this.#cluster = cluster
    const ofRuntime = ['runtime'] as const
    this.#finished = metrics.counter('tasks_finished_total', 'Tasks by how they ended.', [...ofRuntime, 'phase'])
    this.#queueWait = metrics.seconds(
      'task_queue_wait_seconds',
      "Time from a task's creation to its start.",
      [],
      WAIT_SECONDS,
    )
    this.#tokens = metrics.counter('task_tokens_total', 'Tokens that tasks have used.', [...ofRuntime])
    this.#cost = metrics.counter('task_cost_dollars_total', 'What tasks have cost.', [...ofRuntime])
  }

  /** Prometheus sees no increase in a counter's first value, so each starts at 0 before its runtime has a task. */
  startCounting(runtime: string): void {
    for (const counter of [this.#tokens, this.#cost]) counter.inc({ runtime }, 0)
    for (const phase of PHASES.filter(isFinal)) this.#finished.inc({ runtime, phase }, 0)
  }

  stopCounting(runtime: string): void {
    for (const counter of [this.#tokens, this.#cost]) counter.remove({ runtime })
    for (const phase of PHASES.filter(isFinal)) this.#finished.remove({ runtime, phase })
  }

  /** Undefined if the task has changed or gone since it was read: nothing may then be done on the strength of it. */
  async task(
    task: AgentTask,
    change: Verdict & TaskStatus,
    runtime: AgentRuntime | undefined,
  ): Promise<AgentTask | undefined> {
    const status = nextStatus(task, change, runtime)
    if (!mergePatch(task.status ?? {}, status)) return task
    const written = await this.#cluster.api
      .replace(AgentTasks, { ...task, status }, '/status')
      .catch(ignoring(404, 409))
    if (!written) return undefined
    this.#cluster.tasks.put(written)
    const { phase = 'Pending', reason = '', requestedBy } = status
    if (isPending(task) && phase === 'Running')
      this.#queueWait.observe((Date.now() - new Date(task.metadata.creationTimestamp ?? 0).getTime()) / 1000)
    if (isFinal(phase)) this.#finished.inc({ runtime: keyOf({ ...task.metadata, name: task.spec.runtime }), phase })
    if (phase !== task.status?.phase)
      this.#cluster.log.info({ task: keyOf(task.metadata), phase, reason, requestedBy }, 'a task changed phase')
    return written
  }

  /** Gives the runtime as it now is. */
  async ledger(runtime: AgentRuntime, usage: Ledger): Promise<AgentRuntime> {
    const before = runtime.status?.usage
    const written = await this.#cluster.api.patchStatus(AgentRuntimes, runtime, { ...runtime.status, usage })
    const base = before?.day === usage.day ? before : { tokens: 0, cost: 0 }
    const labels = { runtime: keyOf(runtime.metadata) }
    this.#tokens.inc(labels, Math.max(0, usage.tokens - base.tokens))
    this.#cost.inc(labels, Math.max(0, usage.cost - base.cost))
    return written
  }
}
