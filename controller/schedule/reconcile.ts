import type { AgentSchedule, ScheduleStatus } from '../../crds/agent-schedule.ts'
import { byArrival, endOf, isFinished, type AgentTask } from '../../crds/agent-task.ts'
import { timestamp } from '../../lib/time.ts'
import { ignoring, isRefusal } from '../../lib/kubernetes/client.ts'
import { AgentSchedules, AgentTasks, isOwnedBy, type Reference } from '../../lib/kubernetes/resources.ts'
import { REQUESTER_ANNOTATION, SOURCE_LABEL } from '../../lib/tasks.ts'
import type { Cluster } from '../cluster.ts'
import { updateConditions } from '../conditions.ts'
import { BadSchedule, Ticks } from './ticks.ts'

/** docs/agentschedule.md has a row for each. */
export const SCHEDULE_REASONS = {
  Scheduled: 'True',
  WaitingForTask: 'True',
  TickMissed: 'True',
  Suspended: 'False',
  InvalidSchedule: 'False',
  InvalidTimeZone: 'False',
  TaskRefused: 'False',
} as const

/** Timers do not follow a clock that is set, or a machine that sleeps. */
const MAX_WAIT_MS = 60_000

interface Outcome {
  reason: keyof typeof SCHEDULE_REASONS
  message: string
  fired?: number
  next?: number
}

/** Resolves to the milliseconds until the next look. */
export async function reconcileSchedule(reference: Reference, cluster: Cluster): Promise<number | undefined> {
  // Read afresh: the cache may not show the tick that the last run recorded.
  const schedule = await cluster.api.get(AgentSchedules, reference)
  if (!schedule || schedule.metadata.deletionTimestamp) return undefined
  const tasks = cluster.tasks
    .list(reference.namespace)
    .filter((task) => isOwnedBy(task, schedule))
    .sort(byArrival)
  const outcome = await fire(schedule, tasks, cluster).catch((error: unknown): Outcome => {
    if (error instanceof BadSchedule) return error
    if (!isRefusal(error)) throw error
    return { reason: 'TaskRefused', message: `The API server refused its task: ${error.message}` }
  })
  await cluster.api.patchStatus(AgentSchedules, schedule, statusOf(schedule, tasks, outcome))

  // Only now: until a tick is on record, its task's name is what keeps it from firing again.
  const { successfulTasksHistoryLimit, failedTasksHistoryLimit } = schedule.spec
  const { good = [], bad = [] } = Object.groupBy(tasks.filter(isFinished).reverse(), ({ status }) =>
    status?.phase === 'Succeeded' ? 'good' : 'bad',
  )
  for (const task of [...good.slice(successfulTasksHistoryLimit), ...bad.slice(failedTasksHistoryLimit)])
    await cluster.api.delete(AgentTasks, task)
  return Math.max(0, Math.min((outcome.next ?? Infinity) - Date.now(), MAX_WAIT_MS))
}

async function fire(schedule: AgentSchedule, tasks: AgentTask[], cluster: Cluster): Promise<Outcome> {
  const { metadata, spec, status } = schedule
  const ticks = new Ticks(spec.schedule, spec.timeZone)
  if (spec.suspend) return { reason: 'Suspended', message: 'It makes no tasks until spec.suspend is false.' }
  const now = Date.now()
  const next = ticks.after(now)
  const scheduled: Outcome = { reason: 'Scheduled', message: `The next task is due at ${timestamp(next)}.`, next }
  const due = ticks.latest(new Date(status?.lastScheduleTime ?? metadata.creationTimestamp ?? now).getTime(), now)
  if (due === undefined) return scheduled

  const name = `${metadata.name}-${due / 60_000}`
  if (tasks.some((task) => task.metadata.name === name)) return { ...scheduled, fired: due }
  if (now - due > (spec.startingDeadlineSeconds ?? Infinity) * 1000)
    return {
      reason: 'TickMissed',
      message: `The tick of ${timestamp(due)} was past its starting deadline, and was skipped.`,
      next,
    }
  const active = tasks.filter((task) => !isFinished(task))
  if (spec.concurrencyPolicy === 'Forbid' && active.length > 0)
    return {
      reason: 'WaitingForTask',
      message: `The tick of ${timestamp(due)} waits for the task before it to finish.`,
      next,
    }
  if (spec.concurrencyPolicy === 'Replace')
    for (const task of active)
      await cluster.api.patch(AgentTasks, task.metadata, { spec: { cancel: true } }).catch(ignoring(404))

  const { apiVersion, kind } = AgentSchedules
  const task = {
    metadata: {
      namespace: metadata.namespace,
      name,
      labels: { [SOURCE_LABEL]: 'schedule' },
      annotations: { [REQUESTER_ANNOTATION]: `schedule/${metadata.name}` },
      ownerReferences: [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }],
    },
    spec: { ...spec.task, cancel: false },
  }
  const created = await cluster.api.create(AgentTasks, task).catch(ignoring(409))
  if (created) cluster.tasks.put(created)
  return { ...scheduled, fired: due }
}

function statusOf(
  { metadata, status }: AgentSchedule,
  tasks: AgentTask[],
  { reason, message, fired, next }: Outcome,
): ScheduleStatus {
  const successes = tasks.filter((task) => task.status?.phase === 'Succeeded').map(endOf)
  const lastSuccess = Math.max(Date.parse(status?.lastSuccessfulTime ?? '') || 0, ...successes)
  return {
    observedGeneration: metadata.generation,
    lastScheduleTime: fired ? timestamp(fired) : status?.lastScheduleTime,
    lastSuccessfulTime: lastSuccess ? timestamp(lastSuccess) : undefined,
    nextScheduleTime: next ? timestamp(next) : undefined,
    active: tasks.filter((task) => !isFinished(task)).map((task) => task.metadata.name),
    conditions: updateConditions(
      status?.conditions,
      [{ type: 'Ready', status: SCHEDULE_REASONS[reason], reason, message }],
      metadata.generation,
    ),
  }
}
