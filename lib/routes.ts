// ArchiveBox's paths for the agent. The page's script imports this too, so it uses nothing of Node's.

export const AGENT_ROOT = '/admin/agent'
export const AGENT_PAGE = `${AGENT_ROOT}/`
export const AGENT_API = '/api/v1/agent'
/** Where OpenCode's UI and API appear. */
export const MOUNT = `${AGENT_ROOT}/opencode`
export const PAGE_FILES = `${AGENT_ROOT}/static`
export const PAGE_STATUS = `${AGENT_ROOT}/status`
export const BROWSER_ROUTES = `${AGENT_ROOT}/browser`
export const TASKS_API = `${AGENT_API}/tasks`
export const TASKS_ADMIN = `${AGENT_ROOT}/tasks`
/** The page's view of the tasks. Unlike the two above, it takes a session and not a key. */
export const QUEUE = `${AGENT_ROOT}/queue`
export const LOGIN_PAGE = '/admin/login/'

export const SESSION_ID = /^ses_[A-Za-z0-9]+$/
export const TASK_SESSION_PREFIX = 'ses_task'

/** Marks a request under the mount that neither wakes the agent nor keeps it awake. */
export const BACKGROUND_HEADER = 'x-agent-background'
