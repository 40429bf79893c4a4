export interface QueueOptions {
  concurrency: number
  /** Resolves to the milliseconds until the key should run again, if it should. A rejection retries with backoff. */
  work: (key: string) => Promise<number | undefined>
  onError: (key: string, error: unknown) => void
}

const FIRST_RETRY_MS = 250
const LAST_RETRY_MS = 60_000

/**
 * Runs keys in order of arrival. A key never runs twice at once, any number of additions while it waits
 * merge into one run, and an addition during its run causes one more.
 */
export class WorkQueue {
  readonly #options: QueueOptions
  readonly #waiting = new Set<string>()
  readonly #running = new Map<string, Promise<void>>()
  readonly #timers = new Map<string, NodeJS.Timeout>()
  readonly #failures = new Map<string, number>()
  #stopped = false

  constructor(options: QueueOptions) {
    this.#options = options
  }

  get depth(): number {
    return this.#waiting.size
  }

  add(key: string): void {
    if (this.#stopped) return
    this.#waiting.add(key)
    this.#fill()
  }

  /** Drops what waits, and resolves when what runs has ended. */
  async stop(): Promise<void> {
    this.#stopped = true
    this.#waiting.clear()
    await Promise.all(this.#running.values())
    for (const timer of this.#timers.values()) clearTimeout(timer)
  }

  #fill(): void {
    for (const key of this.#waiting) {
      if (this.#running.size >= this.#options.concurrency) return
      if (this.#running.has(key)) continue
      this.#waiting.delete(key)
      clearTimeout(this.#timers.get(key))
      this.#timers.delete(key)
      // A microtask later, so that work which adds its own key finds it marked as running.
      const run = Promise.resolve(key).then((key) => this.#run(key))
      this.#running.set(key, run)
    }
  }

  async #run(key: string): Promise<void> {
    let delay: number | undefined
    try {
      delay = await this.#options.work(key)
      this.#failures.delete(key)
    } catch (error) {
      const failures = this.#failures.get(key) ?? 0
      this.#failures.set(key, failures + 1)
      delay = Math.min(FIRST_RETRY_MS * 2 ** failures, LAST_RETRY_MS)
      this.#options.onError(key, error)
    }
    if (delay !== undefined)
      this.#timers.set(
        key,
        setTimeout(() => this.add(key), delay),
      )
    this.#running.delete(key)
    this.#fill()
  }
}
