// ArchiveBox's paths for the agent. The page's script imports this too, so it uses nothing of Node's.

export const AGENT_ROOT = '/admin/agent'
export const AGENT_PAGE = `${AGENT_ROOT}/`
export const AGENT_API = '/api/v1/agent'
/** Where OpenCode's UI and API appear. */
export const MOUNT = `${AGENT_ROOT}/opencode`
export const PAGE_FILES = `${AGENT_ROOT}/static`
export const PAGE_STATUS = `${AGENT_ROOT}/status`
export const BROWSER_ROUTES = `${AGENT_ROOT}/browser`
export const LOGIN_PAGE = '/admin/login/'

export const SESSION_ID = /^ses_[A-Za-z0-9]+$/
