import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { timestamp } from '../../lib/time.ts'
import { AgentSchedules, AgentTasks } from '../../lib/kubernetes/resources.ts'
import { api, newTenant, useController } from './world.ts'

useController()

const YEAR = new Date().getUTCFullYear()
const NEW_YEAR = `${YEAR}-01-01T00:00:00Z`

/** A yearly schedule. Its runtime does not exist, so its tasks stay unfinished until they are cancelled. */
async function scheduled(spec) {
  const { namespace, at } = await newTenant()
  await api.create(AgentSchedules, {
    metadata: at('yearly'),
    spec: { schedule: '@yearly', task: { runtime: 'library', prompt: 'Tidy up' }, ...spec },
  })
  const self = {
    status: async () => (await api.get(AgentSchedules, at('yearly'))).status,
    reaches: (reason) => expect.poll(async () => (await self.status())?.conditions?.[0].reason).toBe(reason),
    tasks: async () => (await api.list(AgentTasks, { namespace })).items,
    change: (spec) => api.patch(AgentSchedules, at('yearly'), { spec }),
    /** As after an outage, or a leader that died before it recorded its tick. */
    rewind: () => api.patch(AgentSchedules, at('yearly'), { status: { lastScheduleTime: timestamp(0) } }, '/status'),
    async fire() {
      await self.rewind()
      await expect.poll(async () => (await self.status()).lastScheduleTime).toBe(NEW_YEAR)
    },
  }
  await expect.poll(self.status).toBeDefined()
  return self
}

test('of the ticks that were missed the last makes one task, also if a leader died before recording it', async () => {
  const schedule = await scheduled({ concurrencyPolicy: 'Allow' })
  expect([await schedule.tasks(), (await schedule.status()).nextScheduleTime]).toEqual([
    [],
    `${YEAR + 1}-01-01T00:00:00Z`,
  ])
  await schedule.fire()
  await schedule.fire()
  await expect
    .poll(schedule.tasks)
    .toMatchObject([{ spec: { prompt: 'Tidy up', timeout: '1h' }, status: { requestedBy: 'schedule/yearly' } }])
})

test.each([
  ['Allow', [false, false]],
  ['Forbid', [false]],
  ['Replace', [true, false]],
])('with a task unfinished, a tick under %s leaves these cancelled: %j', async (concurrencyPolicy, cancelled) => {
  const schedule = await scheduled({ concurrencyPolicy })
  await schedule.fire()
  await schedule.change({ schedule: '* * * * *' })
  await expect.poll(async () => (await schedule.tasks()).slice(0, 2).map(({ spec }) => spec.cancel)).toEqual(cancelled)
  await schedule.reaches(concurrencyPolicy === 'Forbid' ? 'WaitingForTask' : 'Scheduled')
})

test('a tick fires by itself when its minute comes', { timeout: 90_000 }, async () => {
  const schedule = await scheduled({ schedule: '* * * * *' })
  await expect.poll(schedule.tasks, { timeout: 70_000, interval: 1000 }).toHaveLength(1)
})

test('a task past the history limit is deleted, and its tick does not fire again', async () => {
  const schedule = await scheduled({ failedTasksHistoryLimit: 0 })
  await schedule.fire()
  await api.patch(AgentTasks, (await schedule.tasks())[0].metadata, { spec: { cancel: true } })
  await expect.poll(schedule.tasks).toEqual([])
  await setTimeout(500)
  expect(await schedule.tasks()).toEqual([])
})

test.each([
  [{ startingDeadlineSeconds: 10 }, 'TickMissed'],
  [{ suspend: true }, 'Suspended'],
  [{ schedule: 'every day' }, 'InvalidSchedule'],
  [{ timeZone: 'Berlin' }, 'InvalidTimeZone'],
])('with %j it makes no task, and says %s', async (spec, reason) => {
  const schedule = await scheduled(spec)
  await schedule.rewind()
  await schedule.reaches(reason)
  expect(await schedule.tasks()).toEqual([])
})
