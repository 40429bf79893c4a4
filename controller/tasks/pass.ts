// One pass over the tasks of a runtime whose agent answers. The order of its writes is what makes it safe to crash:
// a session is in the ledger, and a message's id in the task, before OpenCode hears of either.
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import type { AgentTask } from '../../crds/agent-task.ts'
import { timestamp } from '../../lib/time.ts'
import { sessionIdOf } from '../../lib/tasks.ts'
import { closed, counted, ledgerOf, opened, type Ledger } from './ledger.ts'
import { stopReason } from './limits.ts'
import { carryOn, ownEnd, type Surroundings } from './progress.ts'
import { newMessageId } from './prompt.ts'
import type { Records } from './records.ts'
import { WORKING } from './verdicts.ts'

export interface PassOptions extends Omit<Surroundings, 'age'> {
  records: Records
  age: (sessionId: string, state: string) => number
}

export class Pass {
  ledger: Ledger
  #runtime: AgentRuntime
  readonly #options: PassOptions

  constructor(runtime: AgentRuntime, options: PassOptions) {
    this.#runtime = runtime
    this.ledger = ledgerOf(runtime, Date.now())
    this.#options = options
  }

  async start(task: AgentTask): Promise<void> {
    const change = { ...WORKING, startTime: timestamp(), messageId: newMessageId() }
    const started = await this.#options.records.task(task, change, this.#runtime)
    if (started) await this.follow(started)
  }

  /** Gives the task as it now is. */
  async follow(task: AgentTask): Promise<AgentTask> {
    const { sessions, records, age } = this.#options
    const id = sessionIdOf(task)
    await this.#record(opened(this.ledger, id, task.status))
    const activity = await sessions.activity(id)
    if (activity) await this.#record(counted(this.ledger, id, activity))
    const usage = activity && { tokens: activity.tokens, cost: activity.cost }

    // An answer that has been given stands, even if it was the one that reached a limit.
    const end = await ownEnd(task, activity, sessions)
    const stop = end ? undefined : stopReason(task, usage ?? {}, this.#runtime, this.ledger)
    if (stop && activity?.busy) await sessions.abort(id)
    const progress =
      end ?? stop ?? (await carryOn(task, activity, { ...this.#options, age: (state) => age(id, state) }))
    const deliveredId = task.status?.deliveredId ?? (end && task.status?.messageId)
    const written = await records.task(task, { deliveredId, ...usage, ...progress }, this.#runtime)
    // What a person goes on to do in that session is theirs.
    if (written && end) await this.#record(closed(this.ledger, id))
    return written ?? task
  }

  /** For a session whose task has been stopped or deleted. It stays on record for as long as a prompt may be on its way. */
  async close(id: string, settleMs: number): Promise<void> {
    const { sessions, age } = this.#options
    const activity = await sessions.activity(id)
    if (activity?.busy) await sessions.abort(id)
    const ledger = activity ? counted(this.ledger, id, activity) : this.ledger
    const isOver = age(id, `closing ${String(activity?.busy)}`) > settleMs && !activity?.busy
    await this.#record(isOver ? closed(ledger, id) : ledger)
  }

  async #record(ledger: Ledger): Promise<void> {
    this.#runtime = await this.#options.records.ledger(this.#runtime, ledger)
    this.ledger = ledger
  }
}
