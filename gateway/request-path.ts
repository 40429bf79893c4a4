import { unescape } from 'node:querystring'
import { AGENT_API, AGENT_ROOT, MOUNT, TASKS_ADMIN } from '../lib/routes.ts'

/** A request as OpenCode will get it. */
export interface Target {
  /** The path and query, as the client wrote them. */
  target: string
  /** That path, decoded. */
  path: string
}

export type Route =
  | ({ to: 'opencode' } & Target)
  /** The gateway's own routes: the page, which takes a session, and the API, which takes a key. */
  | { to: 'page' | 'api' }
  | { to: 'archivebox' }
  | { to: 'nowhere' }

const isUnder = (path: string, root: string): boolean =>
  path.startsWith(root) && (path.length === root.length || path[root.length] === '/')

/** Dot segments, backslashes, control characters and a second leading slash, which URL parsers disagree about. */
// eslint-disable-next-line no-control-regex
const AMBIGUOUS = /^\/\/|\/\.\.?(\/|$)|[\\\x00-\x1f]/

const pathOf = (url: string): string => url.split('?', 1)[0] ?? ''
const decode = (path: string): string => (path.includes('%') ? unescape(path) : path)
const isWellFormed = (url: string): boolean => url.startsWith('/') && !url.includes('#')

/** Undefined for a URL that OpenCode might read otherwise than the gateway does. */
export function targetOf(url: string): Target | undefined {
  const path = decode(pathOf(url))
  return isWellFormed(url) && !AMBIGUOUS.test(path) ? { target: url, path } : undefined
}

/** Decides who serves a request. No spelling of an agent path reaches ArchiveBox, whose plugin would answer it. */
export function routeOf(url: string): Route {
  if (!isWellFormed(url)) return { to: 'nowhere' }
  const raw = pathOf(url)
  if (isUnder(raw, MOUNT)) {
    const target = targetOf((raw === MOUNT ? '/' : '') + url.slice(MOUNT.length))
    return target ? { to: 'opencode', ...target } : { to: 'nowhere' }
  }
  const decoded = decode(raw)
  if (!isUnder(decoded, AGENT_ROOT) && !isUnder(decoded, AGENT_API)) return { to: 'archivebox' }
  if (AMBIGUOUS.test(decoded)) return { to: 'nowhere' }
  if (isUnder(raw, AGENT_API) || isUnder(raw, TASKS_ADMIN)) return { to: 'api' }
  return { to: isUnder(raw, AGENT_ROOT) && !isUnder(decoded, TASKS_ADMIN) ? 'page' : 'nowhere' }
}
