// What the gateway, which takes tasks, agrees on with the controller, which runs them.
import { SNAPSHOT_LIMITS, type AgentTask, type SnapshotData } from '../crds/agent-task.ts'
import { GROUP } from '../crds/names.ts'
import { TASK_SESSION_PREFIX } from './routes.ts'

/** On tasks that came from intake, a retry or a schedule, with one of those words. Only these expire. */
export const SOURCE_LABEL = `${GROUP}/source`
export const REQUESTER_ANNOTATION = `${GROUP}/requested-by`

/** A restored backup gives a task another uid, and then its status still has the session. */
export const sessionIdOf = ({ metadata, status }: AgentTask): string =>
  status?.sessionId ?? TASK_SESSION_PREFIX + metadata.uid.replaceAll('-', '')

export const sessionUrl = (agentPage: string, task: AgentTask): string => `${agentPage}?session=${sessionIdOf(task)}`

export const requesterOf = ({ metadata, status }: AgentTask): string | undefined =>
  status?.requestedBy ?? metadata.annotations?.[REQUESTER_ANNOTATION] ?? metadata.managedFields?.[0]?.manager

/** Cuts text to a length, and never in the middle of a character. */
export const clip = (text: string, length: number): string =>
  (text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text).toWellFormed()

export interface SnapshotRecord {
  url: string
  title?: string | null | undefined
  crawl_id?: string | null | undefined
  tags: string[]
}

export const snapshotDataOf = ({ url, title, crawl_id, tags }: SnapshotRecord): SnapshotData => ({
  url: clip(url, SNAPSHOT_LIMITS.url),
  title: title ? clip(title, SNAPSHOT_LIMITS.title) : undefined,
  crawlId: crawl_id?.replaceAll('-', '').slice(0, 32),
  tags: clip(tags.toSorted().join(','), SNAPSHOT_LIMITS.tags),
})
