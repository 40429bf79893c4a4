// One look at a task that has started, and the one step that follows from it.
import type { AgentTask, SnapshotData, TaskStatus } from '../../crds/agent-task.ts'
import { sessionIdOf } from '../../lib/tasks.ts'
import { outcomeOf } from './outcome.ts'
import { goOnMessage, newMessageId, promptOf, titleOf } from './prompt.ts'
import type { Activity, Sessions } from './sessions.ts'
import { verdict, WORKING, type Verdict } from './verdicts.ts'

const MAX_INTERRUPTIONS = 5
/** OpenCode takes a prompt before it stores it, and stores it before it shows as busy. */
export const SETTLE_MS = 2000

export type Progress = Verdict & Pick<TaskStatus, 'messageId' | 'deliveredId' | 'interruptions'>

export interface Surroundings {
  sessions: Sessions
  /** Milliseconds since this was first asked with this word for the task, with no other word between. */
  age: (state: string) => number
  /** Null for a snapshot that does not exist; undefined with no bridge to ask, and the prompt then has the id alone. */
  findSnapshot: (id: string) => Promise<SnapshotData | null | undefined>
}

const WAITING = {
  Question: verdict('Question', 'The agent has a question. Answer it in its session on the agent page.'),
  Permission: verdict(
    'Permission',
    'The agent asks for a permission. Grant or refuse it in its session on the agent page.',
  ),
}

async function send(task: AgentTask, { sessions, findSnapshot }: Surroundings): Promise<Progress> {
  const { spec, status: { messageId = '', interruptions = 0 } = {} } = task
  const common = { sessionId: sessionIdOf(task), messageId, model: spec.model?.trim() }
  const snapshot =
    spec.snapshotData ?? (spec.snapshot && interruptions === 0 ? await findSnapshot(spec.snapshot) : undefined)
  if (snapshot === null) return verdict('SnapshotNotFound', `The collection has no snapshot ${spec.snapshot ?? ''}.`)
  const content =
    interruptions > 0
      ? { text: goOnMessage(interruptions), title: undefined }
      : { text: promptOf(task, snapshot), title: titleOf(task, snapshot) }
  const problem = await sessions.deliver({ ...common, ...content })
  return problem ? { ...problem, deliveredId: messageId } : WORKING
}

async function interrupted(
  { spec, status: { interruptions = 0 } = {} }: AgentTask,
  sessions: Sessions,
): Promise<Progress> {
  const problem = await sessions.modelProblem(spec.model?.trim())
  if (problem) return problem
  if (interruptions >= MAX_INTERRUPTIONS)
    return verdict(
      'TooManyInterruptions',
      `It was interrupted ${interruptions + 1} times. Its session shows how far it got.`,
    )
  // The next look sends it, once its id is on record.
  return { ...WORKING, interruptions: interruptions + 1, messageId: newMessageId() }
}

/** The end that the session has come to by itself, if any. */
export async function ownEnd(
  task: AgentTask,
  activity: Activity | undefined,
  sessions: Sessions,
): Promise<Verdict | undefined> {
  const last = activity && !activity.busy ? await sessions.lastMessage(sessionIdOf(task)) : undefined
  return last && outcomeOf(last)
}

/** For a task that has neither ended nor has to stop. */
export async function carryOn(
  task: AgentTask,
  activity: Activity | undefined,
  around: Surroundings,
): Promise<Progress> {
  const { sessions, age } = around
  const { messageId = '', deliveredId } = task.status ?? {}
  if (deliveredId && !activity) return verdict('SessionDeleted', 'Its session has been deleted.')
  if (deliveredId !== messageId && !(activity && (await sessions.has(sessionIdOf(task), messageId)))) {
    const waited = age(`sent ${messageId}`)
    if (waited > SETTLE_MS) age('')
    return waited === 0 ? send(task, around) : WORKING
  }
  const isIdle = !activity?.busy
  const isSettled = age(`${isIdle ? 'idle' : 'busy'} ${messageId} ${activity?.tokens ?? 0}`) > SETTLE_MS
  const next =
    activity?.waitsFor && !isIdle
      ? WAITING[activity.waitsFor]
      : isIdle && isSettled
        ? await interrupted(task, sessions)
        : WORKING
  return { deliveredId: messageId, ...next }
}
