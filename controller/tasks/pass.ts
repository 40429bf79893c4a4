// One pass over the tasks of a runtime whose agent answers. The order of its writes is what makes it safe to crash:
// a session is in the ledger, and a message's id in the task, before OpenCode hears of either.
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import type { AgentTask } from '../../crds/agent-task.ts'
import { timestamp } from '../../lib/time.ts'
import { sessionIdOf } from '../../lib/tasks.ts'
import type { Ages } from './ages.ts'
import { closed, counted, ledgerOf, opened, type Ledger } from './ledger.ts'
import { obstacleToTasks, stopReason } from './limits.ts'
import { carryOn, ownEnd, SETTLE_MS, type Surroundings } from './progress.ts'
import { newMessageId } from './prompt.ts'
import type { Records } from './records.ts'
import { WORKING } from './verdicts.ts'

/** Tasks that wait for input do not count against `maxConcurrentTasks`, but each is looked at in every pass. */
const MAX_STARTED = 100

interface PassOptions extends Omit<Surroundings, 'age'> {
  records: Records
  ages: Ages
  /** For a step that has failed, and that the next pass takes again. */
  report: (error: unknown) => void
}

export class Pass {
  #ledger: Ledger
  #runtime: AgentRuntime
  readonly #options: PassOptions

  constructor(runtime: AgentRuntime, options: PassOptions) {
    this.#runtime = runtime
    this.#ledger = ledgerOf(runtime, Date.now())
    this.#options = options
  }

  async run(started: AgentTask[], queue: AgentTask[]): Promise<void> {
    const { records, report } = this.#options
    const { metadata, spec } = this.#runtime
    const open = new Set(started.map(sessionIdOf))
    for (const { id } of this.#ledger.sessions) if (!open.has(id)) await this.#close(id).catch(report)

    let running = 0
    for (const task of started) {
      // One task whose session cannot be read must still reach its timeout, and hold up no other.
      const now = await this.#follow(task).catch(async (error: unknown) => {
        report(error)
        const stop = stopReason(task, task.status ?? {}, this.#runtime, this.#ledger)
        return (stop && (await records.task(task, stop, this.#runtime))) ?? task
      })
      running += Number(now.status?.phase === 'Running')
    }
    if (obstacleToTasks(metadata.name, this.#runtime, this.#ledger)) return
    const room = Math.min(spec.maxConcurrentTasks - running, MAX_STARTED - started.length)
    for (const task of queue.slice(0, Math.max(0, room))) await this.#start(task).catch(report)
  }

  async #start(task: AgentTask): Promise<void> {
    const change = { ...WORKING, startTime: timestamp(), messageId: newMessageId() }
    const started = await this.#options.records.task(task, change, this.#runtime)
    if (started) await this.#follow(started)
  }

  /** Gives the task as it now is. */
  async #follow(task: AgentTask): Promise<AgentTask> {
    const { sessions, records, ages } = this.#options
    const id = sessionIdOf(task)
    await this.#record(opened(this.#ledger, id, task.status))
    const activity = await sessions.activity(id)
    if (activity) await this.#record(counted(this.#ledger, id, activity))
    const usage = activity && { tokens: activity.tokens, cost: activity.cost }

    // An answer that has been given stands, even if it was the one that reached a limit.
    const end = await ownEnd(task, activity, sessions)
    const stop = end ? undefined : stopReason(task, usage ?? {}, this.#runtime, this.#ledger)
    if (stop && activity?.busy) await sessions.abort(id)
    const progress =
      end ?? stop ?? (await carryOn(task, activity, { ...this.#options, age: (state) => ages.of(id, state) }))
    const deliveredId = task.status?.deliveredId ?? (end && task.status?.messageId)
    const written = await records.task(task, { deliveredId, ...usage, ...progress }, this.#runtime)
    // What a person goes on to do in that session is theirs.
    if (written && end) await this.#record(closed(this.#ledger, id))
    return written ?? task
  }

  /** For a session whose task has been stopped or deleted. It stays on record for as long as a prompt may be on its way. */
  async #close(id: string): Promise<void> {
    const { sessions, ages } = this.#options
    const activity = await sessions.activity(id)
    if (activity?.busy) await sessions.abort(id)
    const ledger = activity ? counted(this.#ledger, id, activity) : this.#ledger
    const isOver = ages.of(id, `closing ${String(activity?.busy)}`) > SETTLE_MS && !activity?.busy
    await this.#record(isOver ? closed(ledger, id) : ledger)
  }

  async #record(ledger: Ledger): Promise<void> {
    this.#runtime = await this.#options.records.ledger(this.#runtime, ledger)
    this.#ledger = ledger
  }
}
