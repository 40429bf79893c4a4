// What the gateway, which takes tasks, agrees on with the controller, which runs them.
import type { AgentTask } from '../crds/agent-task.ts'
import { GROUP } from '../crds/names.ts'
import type { Cache } from './kubernetes/cache.ts'
import type { Reference } from './kubernetes/resources.ts'
import { TASK_SESSION_PREFIX } from './routes.ts'

/** On tasks that came from intake, a retry or a schedule, with one of those words. Only these expire. */
export const SOURCE_LABEL = `${GROUP}/source`
export const REQUESTER_ANNOTATION = `${GROUP}/requested-by`

export const tasksOf = (runtime: Reference, cache: Cache<AgentTask>): AgentTask[] =>
  cache.list(runtime.namespace).filter(({ spec }) => spec.runtime === runtime.name)

/** A restored backup gives a task another uid, and then its status still has the session. */
export const sessionIdOf = ({ metadata, status }: AgentTask): string =>
  status?.sessionId ?? TASK_SESSION_PREFIX + metadata.uid.replaceAll('-', '')

export const sessionUrl = (agentPage: string, task: AgentTask): string => `${agentPage}?session=${sessionIdOf(task)}`

export const requesterOf = ({ metadata, status }: AgentTask): string | undefined =>
  status?.requestedBy ?? metadata.annotations?.[REQUESTER_ANNOTATION] ?? metadata.managedFields?.[0]?.manager
