import { expect, test } from 'vitest'
import { admin, bed, kubectl, library } from '../cluster/bed.ts'
import { taskStorm } from '../cluster/task-storm.ts'
import { promptsIn, tasksIn } from '../support/tasks.ts'

test(
  '100 tasks survive eight deaths each of the agent, the controller and the gateway',
  { timeout: 900_000 },
  async () => {
    const result = await taskStorm({ bed, kubectl, collection: library, count: 100, rounds: 8, pauseMs: 9000 })
    console.log(JSON.stringify(result))
    expect(result.phases).toEqual({ Completed: 100 })
  },
)

test('a task that keeps killing its agent is given up', async () => {
  const tasks = tasksIn(kubectl, 'library')
  const { reason, sessionId } = await tasks.end((await tasks.add('run pkill -KILL -x opencode'))[0])
  expect([reason, (await promptsIn(await admin(library), sessionId)).length]).toEqual(['TooManyInterruptions', 6])
})
