import { Cron } from 'croner'

const MINUTE_MS = 60_000

export class BadSchedule extends Error {
  readonly reason: 'InvalidSchedule' | 'InvalidTimeZone'

  constructor(reason: BadSchedule['reason'], message: string) {
    super(message)
    this.reason = reason
  }
}

/** The moments of a cron schedule, in milliseconds. */
export class Ticks {
  readonly #cron: Cron

  constructor(schedule: string, timeZone: string) {
    let timezone: string
    try {
      timezone = new Intl.DateTimeFormat('en', { timeZone: timeZone.trim() }).resolvedOptions().timeZone
    } catch {
      throw new BadSchedule(
        'InvalidTimeZone',
        `"${timeZone}" is not a time zone. Use a name such as Europe/Berlin, or UTC.`,
      )
    }
    const pattern = schedule.trim().replace(/\s+/g, ' ')
    try {
      // The library would also take seconds, years and dates.
      if (!/^(@\w+|([^ :=]+ ){4}[^ :]+)$/.test(pattern)) throw new Error('it does not have five fields')
      this.#cron = new Cron(pattern, { timezone })
      if (!this.#cron.nextRun()) throw new Error('that day never comes')
    } catch (error) {
      const why = (error as Error).message.replace(/^CronPattern: /, '').replace(/\.$/, '')
      throw new BadSchedule(
        'InvalidSchedule',
        `"${schedule}" is not a schedule: ${why}. Write minute, hour, day, month and weekday, such as "30 3 * * *".`,
      )
    }
  }

  after(time: number): number {
    // In the hour that the clocks repeat, the library may answer with a tick of the first pass through it.
    for (let from = time; ; from += MINUTE_MS) {
      const tick = this.#cron.nextRun(new Date(from))?.getTime() ?? Infinity
      if (tick > time) return tick
    }
  }

  /** The last tick after `since` and up to `now`. The search widens from now, so a long outage costs no more than a short one. */
  latest(since: number, now: number): number | undefined {
    for (let span = MINUTE_MS; ; span *= 4) {
      const from = Math.max(since, now - span)
      let found: number | undefined
      for (let tick = this.after(from); tick <= now; tick = this.after(tick)) found = tick
      if (found !== undefined || from === since) return found
    }
  }
}
