import { expect, test } from 'vitest'
import { StartLimit } from './start-limit.ts'

test("a second's worth start at once, and the rest keep their places", () => {
  const limit = new StartLimit(2)
  expect([...'abcde'].map((key) => limit.wait(key, 0))).toEqual([0, 0, 500, 1000, 1500])
  expect([...'edc'].map((key) => limit.wait(key, 600))).toEqual([900, 400, 0])
})
