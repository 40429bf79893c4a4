import type { Logger } from '../lib/log.ts'
import type { Metrics } from '../lib/metrics.ts'
import type { Leadership } from './leadership.ts'
import { WorkQueue, type QueueOptions } from './work-queue.ts'

/** Runs mostly wait on the network, some of them on an ArchiveBox that does not answer. */
const CONCURRENCY = 16

/** One measured queue for each kind of thing. They work only while this replica leads. */
export class Reconcilers {
  readonly #queues = new Map<string, WorkQueue>()
  readonly #leadership: Leadership
  readonly #log: Logger
  readonly #duration

  constructor(leadership: Leadership, metrics: Metrics, log: Logger) {
    this.#leadership = leadership
    this.#log = log
    this.#duration = metrics.seconds('reconcile_duration_seconds', 'Time taken by one reconcile.', ['kind', 'result'])
    metrics.gauge('leader', '1 on the replica that leads.', [], (gauge) => gauge.set(Number(leadership.leading)))
    metrics.gauge('work_queue_depth', 'Objects waiting to be reconciled.', ['kind'], (gauge) => {
      for (const [kind, { depth }] of this.#queues) gauge.set({ kind }, depth)
    })
  }

  add(kind: string, reconcile: QueueOptions['work']): WorkQueue {
    const queue = new WorkQueue({
      concurrency: CONCURRENCY,
      work: async (key) => {
        if (!this.#leadership.leading) return undefined
        const done = this.#duration.startTimer({ kind })
        try {
          const again = await reconcile(key)
          done({ result: 'done' })
          return again
        } catch (error) {
          done({ result: 'error' })
          throw error
        }
      },
      onError: (key, error) => this.#log.error({ [kind]: key, err: error }, 'reconcile failed; trying again'),
    })
    this.#queues.set(kind, queue)
    return queue
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#queues.values()].map((queue) => queue.stop()))
  }
}
