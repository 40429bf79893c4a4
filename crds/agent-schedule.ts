import { z } from 'zod'
import { taskTemplate } from './agent-task.ts'
import { conditions, time, type CustomObject } from './fields.ts'

const historyLimit = z.int().min(0).max(1000)

export const scheduleSpec = z.object({
  schedule: z.string().max(256).describe('Five cron fields, such as `30 3 * * *`, or a name such as `@daily`.'),
  timeZone: z.string().max(64).default('UTC').describe('A name such as `Europe/Berlin`.'),
  task: taskTemplate.describe('Each task, with the fields of [an AgentTask](agenttask.md#fields).'),
  concurrencyPolicy: z
    .enum(['Allow', 'Forbid', 'Replace'])
    .default('Forbid')
    .describe('With an earlier task unfinished: start anyway, wait for it, or cancel it.'),
  startingDeadlineSeconds: z
    .int()
    .min(10)
    .optional()
    .describe('A tick that is later than this is skipped. Default: none is.'),
  suspend: z.boolean().default(false).describe('Make no more tasks. Those that exist go on.'),
  successfulTasksHistoryLimit: historyLimit.default(10).describe('How many tasks that succeeded are kept.'),
  failedTasksHistoryLimit: historyLimit.default(10).describe('How many that failed or were cancelled are kept.'),
})

export const scheduleStatus = z.object({
  observedGeneration: z.int().optional(),
  lastScheduleTime: time.optional().describe('The last tick that made a task.'),
  lastSuccessfulTime: time.optional().describe('When a task last succeeded.'),
  nextScheduleTime: time.optional().describe('The next tick.'),
  active: z.array(z.string()).optional().describe('The names of its unfinished tasks.'),
  conditions: conditions.optional().describe('`Ready`. See [its reasons](#reasons).'),
})

export type ScheduleSpec = z.infer<typeof scheduleSpec>
export type ScheduleStatus = z.infer<typeof scheduleStatus>
export type AgentSchedule = CustomObject<ScheduleSpec, ScheduleStatus>
