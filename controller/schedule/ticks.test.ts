import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Ticks } from './ticks.ts'

const HOUR = 3_600_000

/** What a controller fires that looks at these moments, and remembers only its last tick. */
function fired(ticks, start, looks) {
  const all = []
  for (const now of looks) {
    const tick = ticks.latest(all.at(-1) ?? start, now)
    if (tick) all.push(tick)
  }
  return all
}

const CHANGES = [
  ['Europe/Berlin', '2027-03-28T01:00Z'],
  ['Europe/Berlin', '2027-10-31T01:00Z'],
  ['America/New_York', '2027-03-14T07:00Z'],
  ['America/New_York', '2027-11-07T06:00Z'],
  ['Australia/Lord_Howe', '2027-04-03T15:00Z'],
  ['America/Santiago', '2027-09-05T04:00Z'],
]

test.each(CHANGES)('a daily tick fires once on the day that the clocks change in %s at %s', (zone, change) => {
  const start = Date.parse(change) - 12 * HOUR - 1
  const property = fc.property(
    fc.nat(3),
    fc.constantFrom(0, 15, 30, 45),
    fc.constantFrom(7, 20, 59),
    (hour, minute, step) => {
      const looks = Array.from(
        { length: Math.floor((20 * 60) / step) },
        (_, index) => start + (index + 1) * step * 60_000,
      )
      expect(fired(new Ticks(`${minute} ${hour} * * *`, zone), start, looks)).toHaveLength(1)
    },
  )
  fc.assert(property, { seed: 1, numRuns: 20 })
})

test('after a long outage only the last tick is due', () => {
  const now = Date.parse('2027-06-01T10:07:30Z')
  expect(new Ticks('*/5 * * * *', 'UTC').latest(0, now)).toBe(Date.parse('2027-06-01T10:05Z'))
  expect(new Ticks('@yearly', 'UTC').latest(0, now)).toBe(Date.parse('2027-01-01T00:00Z'))
})

test('spaces and letter case make no difference', () => {
  expect(new Ticks(' 0  9 * jan MON\r\n', ' asia/tokyo ').after(Date.parse('2027-01-02'))).toBe(
    Date.parse('2027-01-04T00:00Z'),
  )
})

test.each([
  ['* * * * * *', 'UTC', 'five fields'],
  ['2030-01-01T00:00:00', 'UTC', 'five fields'],
  ['CRON_TZ=UTC 0 0 * *', 'UTC', 'five fields'],
  ['61 * * * *', 'UTC', '61'],
  ['0 0 30 2 *', 'UTC', 'never comes'],
  ['@daily', 'Mars/Olympus', 'not a time zone'],
])('"%s" in %s is refused with the cause', (schedule, zone, cause) => {
  expect(() => new Ticks(schedule, zone)).toThrow(cause)
})
