import { z } from 'zod'
import { budget, conditions, duration, labelName, rules, time, type CustomObject } from './fields.ts'

const MAX_PROMPT_LENGTH = 32_768
export const MAX_RESULT_LENGTH = 8000
export const SNAPSHOT_LIMITS = { url: 8192, title: 1024, tags: 4096 }

const snapshotData = z.object({
  url: z.string().max(SNAPSHOT_LIMITS.url),
  title: z.string().max(SNAPSHOT_LIMITS.title).optional(),
  crawlId: z.string().max(64).optional(),
  tags: z.string().max(SNAPSHOT_LIMITS.tags).optional(),
})
export type SnapshotData = z.infer<typeof snapshotData>

/** What to do: all of a task's spec that a schedule states too. */
export const taskTemplate = z.object({
  runtime: labelName.describe('The AgentRuntime to run on, in this namespace. The task waits until it exists.'),
  prompt: z.string().max(MAX_PROMPT_LENGTH).regex(/\S/).describe('What the agent is to do.'),
  snapshot: z
    .string()
    .max(64)
    .meta(
      rules({
        rule: "self.matches('^(?i)[[:space:]]*(urn:)?(uuid:)?[{]?([0-9a-f]-?){32}[}]?[[:space:]]*$')",
        message: "must be a snapshot's UUID",
      }),
    )
    .optional()
    .describe('The UUID of the snapshot that the task is about. Its URL, title, crawl and tags go into the prompt.'),
  model: z
    .string()
    .max(256)
    .meta(rules({ rule: "self.trim().matches('^[^/]+/.+$')", message: 'must be provider/model, such as openai/gpt-5' }))
    .optional()
    .describe("As `provider/model`. Default: OpenCode's."),
  timeout: duration
    .default('1h')
    .describe('How long it may take from its start, waiting for input included. `0s` is for ever.'),
  budget: budget.optional().describe("The most that it may use. The runtime's `budget.perTask` applies as well."),
})

const fields = taskTemplate.extend({
  snapshotData: snapshotData
    .optional()
    .describe("That snapshot's details, as intake found them. Default: they are looked up at the start."),
  cancel: z.boolean().default(false).describe('Set it to stop the task. No other field can change.'),
})

export const taskSpec = fields.meta(
  rules(
    ...Object.keys(fields.shape)
      .filter((name) => name !== 'cancel')
      .map((name) => ({
        rule: `has(self.${name}) ? has(oldSelf.${name}) && self.${name} == oldSelf.${name} : !has(oldSelf.${name})`,
        message: `${name} cannot change; make another task`,
      })),
    { rule: 'self.cancel || !oldSelf.cancel', message: 'a cancellation cannot be taken back; make another task' },
  ),
)

export const PHASES = ['Pending', 'Running', 'NeedsInput', 'Succeeded', 'Failed', 'Cancelled'] as const
export type Phase = (typeof PHASES)[number]

export const taskStatus = z.object({
  phase: z.enum(PHASES).optional().describe('The last three are final.'),
  reason: z.string().optional().describe('Why it is in that phase, in a word. See [the list](#reasons).'),
  message: z.string().optional().describe('The same for a person, with what to do.'),
  requestedBy: z
    .string()
    .optional()
    .describe('The ArchiveBox user, the schedule, or the Kubernetes client that made it.'),
  startTime: time.optional().describe('When it left the queue.'),
  completionTime: time.optional().describe('When it reached its final phase.'),
  sessionId: z.string().optional().describe('Its session in OpenCode, known before it starts.'),
  sessionUrl: z.string().optional().describe('That session on the agent page.'),
  result: z
    .string()
    .optional()
    .describe(`The final answer, cut to ${MAX_RESULT_LENGTH} characters. The session has all of it.`),
  tokens: z
    .int()
    .optional()
    .describe('Input, output, reasoning and cached tokens so far, with those of its subagents.'),
  cost: z.number().optional().describe('Likewise in US dollars, as OpenCode reckons it.'),
  interruptions: z.int().optional().describe('How often it has been told to go on.'),
  sequence: z.int().optional().describe('Orders the tasks that were made within one second.'),
  messageId: z
    .string()
    .optional()
    .describe('The prompt or the latest go-on message. It is recorded before it is sent.'),
  deliveredId: z.string().optional().describe('The latest of those that has been seen in the session.'),
  conditions: conditions.optional().describe('`Finished` and `Succeeded`, for `kubectl wait`.'),
})

export type TaskSpec = z.infer<typeof taskSpec>
export type TaskStatus = z.infer<typeof taskStatus>
export type AgentTask = CustomObject<TaskSpec, TaskStatus>

export const isFinal = (phase: Phase | undefined): boolean =>
  PHASES.indexOf(phase ?? 'Pending') > PHASES.indexOf('NeedsInput')
export const isFinished = ({ status }: AgentTask): boolean => isFinal(status?.phase)
export const isPending = ({ status }: AgentTask): boolean => (status?.phase ?? 'Pending') === 'Pending'
export const endOf = ({ status }: AgentTask): number => Date.parse(status?.completionTime ?? '') || 0

/** Until its first status, a task's resource version is the one that it was created with. */
export const sequenceOf = ({ metadata, status }: AgentTask): number =>
  status?.sequence ?? (Number(metadata.resourceVersion) || 0)

export function byArrival(a: AgentTask, b: AgentTask): number {
  const [one, other] = [String(a.metadata.creationTimestamp), String(b.metadata.creationTimestamp)]
  return one === other ? sequenceOf(a) - sequenceOf(b) : one < other ? -1 : 1
}
