import { z } from 'zod'
import { readJson } from '../../lib/bounded-json.ts'
import { SESSION_ID } from '../../lib/routes.ts'
import type { AgentLink } from './agent-link.ts'

/** A list of 55 sessions is some tens of kilobytes. */
const MAX_REPLY_BYTES = 8 * 1024 * 1024

const session = z.object({ id: z.string().regex(SESSION_ID), time: z.object({ archived: z.number().nullish() }) })

const lookups = new WeakMap<AgentLink, Promise<string>>()

/** The collection's most recent session, or a new one. Visitors who arrive together get the same one. */
export function defaultSession(link: AgentLink, directory: string, timeoutMs: number): Promise<string> {
  const lookup = lookups.get(link) ?? findOrCreate(link, directory, timeoutMs).finally(() => lookups.delete(link))
  lookups.set(link, lookup)
  return lookup
}

async function findOrCreate({ pool, pod }: AgentLink, directory: string, timeoutMs: number): Promise<string> {
  const call = async (method: string, path: string, body?: string): Promise<unknown> => {
    const headers = { authorization: pod.authorization, 'content-type': 'application/json' }
    return readJson(
      await pool.request({ method, path, body, headers, signal: AbortSignal.timeout(timeoutMs) }),
      MAX_REPLY_BYTES,
    )
  }
  const recent = z
    .array(session)
    .parse(await call('GET', `/session?${new URLSearchParams({ directory, roots: 'true', limit: '55' }).toString()}`))
  // A new session is in OpenCode's working directory, which is the collection.
  return (recent.find(({ time }) => !time.archived) ?? session.parse(await call('POST', '/session', '{}'))).id
}
