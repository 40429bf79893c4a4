import { unescape } from 'node:querystring'
import { AGENT_API, AGENT_ROOT, MOUNT } from '../lib/routes.ts'

export type Route =
  /** `target` is the path and query below the mount, as the client wrote them. `path` is that path, decoded. */
  | { to: 'opencode'; target: string; path: string }
  /** The gateway's own routes: the page, which takes a session, and the API, which takes a key. */
  | { to: 'page' | 'api' }
  | { to: 'archivebox' }
  | { to: 'nowhere' }

const isAtOrBelow = (path: string, root: string): boolean =>
  path.startsWith(root) && (path.length === root.length || path[root.length] === '/')

/** Dot segments, backslashes, control characters and a second leading slash, which URL parsers disagree about. */
// eslint-disable-next-line no-control-regex
const AMBIGUOUS = /^\/\/|\/\.\.?(\/|$)|[\\\x00-\x1f]/

/** Decides who serves a request. No spelling of an agent path reaches ArchiveBox, whose plugin would start its own agent. */
export function routeOf(url: string): Route {
  if (!url.startsWith('/') || url.includes('#')) return { to: 'nowhere' }
  const queryAt = url.indexOf('?')
  const raw = queryAt < 0 ? url : url.slice(0, queryAt)
  const decoded = raw.includes('%') ? unescape(raw) : raw
  if (!isAtOrBelow(decoded, AGENT_ROOT) && !isAtOrBelow(decoded, AGENT_API)) return { to: 'archivebox' }
  if (AMBIGUOUS.test(decoded)) return { to: 'nowhere' }
  if (isAtOrBelow(raw, MOUNT)) {
    const path = decoded.slice(MOUNT.length) || '/'
    if (AMBIGUOUS.test(path)) return { to: 'nowhere' }
    return { to: 'opencode', path, target: (raw === MOUNT ? '/' : '') + url.slice(MOUNT.length) }
  }
  if (isAtOrBelow(raw, AGENT_ROOT)) return { to: 'page' }
  return { to: isAtOrBelow(raw, AGENT_API) ? 'api' : 'nowhere' }
}
