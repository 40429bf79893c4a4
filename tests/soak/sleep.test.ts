import { setTimeout } from 'node:timers/promises'
import { beforeAll, expect, test } from 'vitest'
import { admin, conditionOf, kubectl, library } from '../cluster/bed.ts'
import { asleep, change, podUid, status, tasks, useSleepyAgent } from '../cluster/sleepy.ts'
import { promptsIn } from '../support/tasks.ts'

useSleepyAgent()

let user
beforeAll(async () => void (user = await admin(library)))

/** The status would say so within half a minute by itself. */
const awakeFor = async () => {
  await kubectl.run(['annotate', 'agentruntime/library', '--namespace=library', '--overwrite', `look=${Date.now()}`])
  return (await status()).awakeFor
}

test('a request that races with going to sleep is answered, and carried out once', async () => {
  const title = `race-${Date.now()}`
  const pods = new Set()
  const waits = [4600, 5200, 6000]
  for (const wait of [0, ...waits]) {
    await setTimeout(wait)
    expect((await user.api('/session', { json: { title } })).status).toBe(200)
    pods.add(await podUid())
  }
  expect((await user.api(`/session?search=${title}`)).json()).toHaveLength(waits.length + 1)
  expect(pods.size).toBeGreaterThan(1)
})

test('a task wakes it, and it, a busy session and a running command outlast both the idle timeout and a change', async () => {
  await asleep()
  const [task] = await tasks.add('run sleep 14; echo task-$((1+1))')
  await tasks.working(task)
  const pod = await podUid()
  const session = await user.submit('run sleep 16; echo chat-$((1+1))')
  const { socket, messages } = await user.terminal()
  socket.send('sleep 20; echo command-$((1+1))\r')
  await expect.poll(awakeFor).toEqual(['Task', 'Session', 'Command'])
  await change({ instructions: 'Changed.' })
  await expect.poll(async () => (await conditionOf(library, 'Ready')).reason).toBe('RestartPending')
  const [later] = await tasks.add('count 1')
  await expect.poll(() => messages.join('')).toContain('command-2')
  expect([await podUid(), (await tasks.status(later)).phase]).toEqual([pod, 'Pending'])
  expect(await tasks.end(task)).toMatchObject({ result: expect.stringContaining('task-2') })
  expect((await tasks.end(later)).phase).toBe('Succeeded')
  expect(await podUid()).not.toBe(pod)
  expect((await user.api(`/session/${session}/message`)).text).toContain('chat-2')
})

test('past the deadline a change restarts the agent, and its task goes on', async () => {
  const [task] = await tasks.add('count 160')
  await tasks.working(task)
  await change({ instructions: 'Changed again.', restartDeadline: '1s' })
  const { phase, interruptions, sessionId } = await tasks.end(task)
  expect([phase, interruptions, (await promptsIn(user, sessionId)).length]).toEqual(['Succeeded', 1, 2])
})
