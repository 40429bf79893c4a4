import { expect, test } from 'vitest'
import { bed, kubectl, library } from './bed.ts'
import { taskStorm } from './task-storm.ts'

test('tasks that are submitted while every part is killed all succeed, each with one session and one prompt', async () => {
  const { phases } = await taskStorm({ bed, kubectl, collection: library, count: 10, rounds: 1, pauseMs: 3000 })
  expect(phases).toEqual({ Completed: 10 })
})
