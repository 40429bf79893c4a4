import { expect, test } from 'vitest'
import { performanceOf } from './context.ts'
import { pythonTime } from './database.ts'

test('a sample is shown while it is fresh, and is unknown when it is old, missing or not a sample', () => {
  const sample = { sampled_at: 1000, cpu_count: 2 }
  expect(performanceOf(sample, 1_100_000)).toEqual({ performance: sample })
  expect(performanceOf(sample, 1_600_000)).toEqual({
    performance: null,
    performance_unknown: 'The last sample is 600 s old.',
  })
  for (const other of [undefined, null, [], { sampled_at: 'now' }])
    expect(performanceOf(other, 0)).toMatchObject({ performance: null })
})

test.each([
  ['2027-01-02 09:10:53.490000', '2027-01-02 09:10:53.490000+00:00'],
  ['2027-01-02 09:10:53.49+00', '2027-01-02 09:10:53.490000+00:00'],
  ['2027-01-02 09:10:53+00', '2027-01-02 09:10:53+00:00'],
])('the stored time %s is printed as Python does', (stored, printed) => {
  expect(pythonTime(stored)).toBe(printed)
})
