import { z } from 'zod'
import { OpenCode } from '../../lib/opencode.ts'
import { SESSION_ID, TASK_SESSION_PREFIX } from '../../lib/routes.ts'
import type { AgentLink } from './agent-link.ts'

/** The longer list is for when tasks have pushed every other session out of the first. */
const LIST_LENGTHS = [55, 5000]

const session = z.object({ id: z.string().regex(SESSION_ID), time: z.object({ archived: z.number().nullish() }) })

const lookups = new WeakMap<AgentLink, Promise<string>>()

/** The most recent session that is not a task's, or a new one. Visitors who arrive together get the same one. */
export function defaultSession(link: AgentLink, directory: string, timeoutMs: number): Promise<string> {
  const lookup =
    lookups.get(link) ??
    findOrCreate(new OpenCode(link.pool, link.pod, timeoutMs), directory).finally(() => lookups.delete(link))
  lookups.set(link, lookup)
  return lookup
}

async function findOrCreate(openCode: OpenCode, directory: string): Promise<string> {
  for (const length of LIST_LENGTHS) {
    const query = new URLSearchParams({ directory, roots: 'true', limit: String(length) })
    const recent = await openCode.read(z.array(session), `/session?${query.toString()}`)
    const found = recent.find(({ id, time }) => !time.archived && !id.startsWith(TASK_SESSION_PREFIX))
    if (found) return found.id
    if (recent.length < length) break
  }
  // A new session is in OpenCode's working directory, which is the collection.
  return (await openCode.read(session, '/session', 'POST', {})).id
}
