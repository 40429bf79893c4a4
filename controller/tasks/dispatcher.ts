import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { byArrival, isFinished, isPending, type AgentTask } from '../../crds/agent-task.ts'
import { bridgeOf } from '../../lib/bridge-client.ts'
import { AgentRuntimes, AgentTasks, keyOf, type Reference } from '../../lib/kubernetes/resources.ts'
import { messageOf } from '../../lib/log.ts'
import type { Metrics } from '../../lib/metrics.ts'
import { lookUpSnapshot, snapshotDataOf } from '../../lib/snapshots.ts'
import { tasksOf } from '../../lib/tasks.ts'
import { compactUuid } from '../../lib/uuid.ts'
import type { Cluster } from '../cluster.ts'
import { ensureOperatorKey } from '../operator-key.ts'
import { reachAgent } from './agent.ts'
import { Ages } from './ages.ts'
import { expiredTasks } from './expiry.ts'
import { ledgerOf, untilTomorrowMs } from './ledger.ts'
import { CANCELLED, obstacleToTasks, stopReason } from './limits.ts'
import { pollMs, retryMs } from './pace.ts'
import { Pass } from './pass.ts'
import { Records } from './records.ts'
import { verdict } from './verdicts.ts'

/** So that a long queue's paperwork never holds up the tasks that run. */
const MAX_CHORES = 25
/** Long, since the controller has nobody else to ask. */
const SNAPSHOT_DEADLINE_MS = 15_000

const QUEUED = verdict('Queued', 'It is waiting for its turn.')
const UNAVAILABLE = verdict('AgentUnavailable', 'The agent is not answering. The task goes on once it does.')

/** Runs each runtime's tasks. */
export class Dispatcher {
  readonly #cluster: Cluster
  readonly #records: Records
  readonly #ages = new Ages()

  constructor(cluster: Cluster, metrics: Metrics) {
    this.#cluster = cluster
    this.#records = new Records(cluster, metrics)
  }

  /** Resolves to the milliseconds until the next look, if one is needed. */
  async reconcile(reference: Reference): Promise<number | undefined> {
    const { api, tasks: cache, runtimes } = this.#cluster
    const tasks = tasksOf(reference, cache).sort(byArrival)
    if (runtimes.get(reference)) this.#records.startCounting(keyOf(reference))
    else this.#records.stopCounting(keyOf(reference))
    if (tasks.length === 0 && !runtimes.get(reference)?.status?.usage?.sessions.length) return undefined
    // Read afresh: the cache may not show the ledger that the last pass wrote.
    const runtime = await api.get(AgentRuntimes, reference)
    const ledger = runtime && ledgerOf(runtime, Date.now())
    const obstacle = obstacleToTasks(reference.name, runtime, ledger)
    const started = tasks.filter((task) => !isPending(task) && !isFinished(task))
    const queue = obstacle ? [] : tasks.filter((task) => isPending(task) && !task.spec.cancel)

    const hasWork = started.length + queue.length + (ledger?.sessions.length ?? 0) > 0
    const ran = runtime && hasWork && (await this.#run(runtime, started, queue))
    if (!ran)
      for (const task of started)
        await this.#records.task(task, stopReason(task, task.status ?? {}, runtime, ledger) ?? UNAVAILABLE, runtime)

    const { expired, nextMs } = expiredTasks(tasks.filter(isFinished), runtime, Date.now())
    const chores = [
      ...tasks.flatMap((listed) => {
        const task = cache.get(listed.metadata) ?? listed
        const wanted = task.spec.cancel ? CANCELLED : (obstacle ?? QUEUED)
        return isPending(task) && task.status?.message !== wanted.message
          ? [() => this.#records.task(task, wanted, runtime)]
          : []
      }),
      ...expired.map((task) => () => api.delete(AgentTasks, task)),
    ]
    await Promise.all(chores.slice(0, MAX_CHORES).map((chore) => chore()))

    if (chores.length > MAX_CHORES) return 0
    if (!hasWork) return Math.min(nextMs, untilTomorrowMs(Date.now()))
    return ran ? pollMs(started, Date.now()) : retryMs(runtime)
  }

  /** False if the agent does not answer. */
  async #run(runtime: AgentRuntime, started: AgentTask[], queue: AgentTask[]): Promise<boolean> {
    const { network, log } = this.#cluster
    const operatorKey = await ensureOperatorKey(this.#cluster)
    const agent = await reachAgent(runtime, operatorKey, started.length > 0, this.#cluster)
    if (!agent) return false
    const bridge = bridgeOf(runtime, operatorKey)
    const pass = new Pass(runtime, {
      sessions: agent.sessions,
      records: this.#records,
      ages: this.#ages,
      async findSnapshot(id) {
        const question = { id: compactUuid(id) ?? '', deadlineMs: SNAPSHOT_DEADLINE_MS }
        const record = bridge && (await lookUpSnapshot(network, bridge, question)).snapshot
        return record && snapshotDataOf(record)
      },
      report: (error) =>
        log.warn(
          { runtime: keyOf(runtime.metadata), cause: messageOf(error).slice(0, 500) },
          'a step of a task failed; trying again',
        ),
    })
    await pass.run(started, agent.takesNewWork ? queue : [])
    return true
  }
}
