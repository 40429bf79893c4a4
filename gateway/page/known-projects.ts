// OpenCode's home lists no sessions until the browser knows the project, and it keeps its projects in localStorage.

export const SERVERS_KEY = 'opencode.global.dat:server'
/** OpenCode falls back to this older key only while the other is absent. */
export const OLD_SERVERS_KEY = 'server.v3'

type Fields = Record<string, unknown>

const fieldsOf = (value: unknown): Fields =>
  typeof value === 'object' && value && !Array.isArray(value) ? (value as Fields) : {}

function parse(text: string | null): unknown {
  try {
    return JSON.parse(text ?? '')
  } catch {
    return undefined
  }
}

/** Adds the collection to what is stored, and keeps every server and project that is there. */
export function withProject(stored: string | null, worktree: string): string {
  const servers = fieldsOf(parse(stored))
  const projects = fieldsOf(servers.projects)
  const local: unknown[] = Array.isArray(projects.local) ? projects.local : []
  const isKnown = local.some((project) => fieldsOf(project).worktree === worktree)
  return JSON.stringify({
    list: [],
    ...servers,
    projects: { ...projects, local: isKnown ? local : [...local, { worktree, expanded: true }] },
    lastProject: { local: worktree, ...fieldsOf(servers.lastProject) },
  })
}
