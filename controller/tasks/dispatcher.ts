import { LRUCache } from 'lru-cache'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { byArrival, isFinished, isPending, type AgentTask } from '../../crds/agent-task.ts'
import { AgentRuntimes, AgentTasks, keyOf, type Reference } from '../../lib/kubernetes/resources.ts'
import { messageOf } from '../../lib/log.ts'
import type { Metrics } from '../../lib/metrics.ts'
import { sessionIdOf } from '../../lib/tasks.ts'
import type { Cluster } from '../cluster.ts'
import { ensureOperatorKey } from '../operator-key.ts'
import { reachAgent, type Reached } from './agent.ts'
import { expiredTasks } from './expiry.ts'
import { ledgerOf, untilTomorrowMs } from './ledger.ts'
import { CANCELLED, obstacleToTasks, stopReason } from './limits.ts'
import { Pass } from './pass.ts'
import { SETTLE_MS } from './progress.ts'
import { Records } from './records.ts'
import { findSnapshot } from './snapshot.ts'
import { verdict } from './verdicts.ts'

/** Tasks that wait for input do not count against `maxConcurrentTasks`, but each is looked at in every pass. */
const MAX_STARTED = 100
/** So that a long queue's paperwork never holds up the tasks that run. */
const MAX_CHORES = 25
const POLL_MS = { justStarted: 150, working: 500, waiting: 2000 }
const JUST_STARTED_MS = 5000

const QUEUED = verdict('Queued', 'It is waiting for its turn.')
const UNAVAILABLE = verdict('AgentUnavailable', 'The agent is not answering. The task goes on once it does.')

/** Runs each runtime's tasks. All that it keeps in memory is how long it has seen a session in one state. */
export class Dispatcher {
  readonly #cluster: Cluster
  readonly #records: Records
  readonly #seen = new LRUCache<string, { state: string; since: number }>({
    max: 100_000,
    ttl: 60_000,
    updateAgeOnGet: true,
  })

  constructor(cluster: Cluster, metrics: Metrics) {
    this.#cluster = cluster
    this.#records = new Records(cluster, metrics)
  }

  /** Resolves to the milliseconds until the next look, if one is needed. */
  async reconcile(reference: Reference): Promise<number | undefined> {
    const { api, tasks: cache, runtimes } = this.#cluster
    const tasks = cache
      .list(reference.namespace)
      .filter(({ spec }) => spec.runtime === reference.name)
      .sort(byArrival)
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
    if (!ran) return runtime?.status?.state === 'Starting' ? POLL_MS.justStarted : POLL_MS.waiting
    if (started.some(({ status }) => Date.now() - Date.parse(status?.startTime ?? '') < JUST_STARTED_MS))
      return POLL_MS.justStarted
    return started.length > 0 && started.every(({ status }) => status?.phase === 'NeedsInput')
      ? POLL_MS.waiting
      : POLL_MS.working
  }

  /** False if the agent does not answer. */
  async #run(runtime: AgentRuntime, started: AgentTask[], queue: AgentTask[]): Promise<boolean> {
    const operatorKey = await ensureOperatorKey(this.#cluster)
    const agent = await reachAgent(runtime, operatorKey, started.length > 0, this.#cluster)
    if (!agent) return false
    const pass = new Pass(runtime, {
      sessions: agent.sessions,
      records: this.#records,
      age: (id, state) => this.#age(id, state),
      findSnapshot: (id) => findSnapshot(id, runtime, operatorKey, this.#cluster),
    })
    await this.#work(pass, runtime, agent, started, queue)
    return true
  }

  async #work(
    pass: Pass,
    runtime: AgentRuntime,
    agent: Reached,
    started: AgentTask[],
    queue: AgentTask[],
  ): Promise<void> {
    const report = (error: unknown) =>
      this.#cluster.log.warn(
        { runtime: keyOf(runtime.metadata), cause: messageOf(error).slice(0, 500) },
        'a step of a task failed; trying again',
      )
    const open = new Set(started.map(sessionIdOf))
    for (const { id } of pass.ledger.sessions) if (!open.has(id)) await pass.close(id, SETTLE_MS).catch(report)

    let running = 0
    for (const task of started) {
      // One task whose session cannot be read must still reach its timeout, and hold up no other.
      const now = await pass.follow(task).catch(async (error: unknown) => {
        report(error)
        const stop = stopReason(task, task.status ?? {}, runtime, pass.ledger)
        return (stop && (await this.#records.task(task, stop, runtime))) ?? task
      })
      running += Number(now.status?.phase === 'Running')
    }
    if (!agent.takesNewWork || obstacleToTasks(runtime.metadata.name, runtime, pass.ledger)) return
    const room = Math.min(runtime.spec.maxConcurrentTasks - running, MAX_STARTED - started.length)
    for (const task of queue.slice(0, Math.max(0, room))) await pass.start(task).catch(report)
  }

  #age(id: string, state: string): number {
    const seen = this.#seen.get(id)
    if (seen?.state === state) return performance.now() - seen.since
    this.#seen.set(id, { state, since: performance.now() })
    return 0
  }
}
