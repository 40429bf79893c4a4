// Live browsers, as the bridge describes them. The page's script imports this too, so it uses nothing of Node's.

export const BROWSERS_PATH = '/browsers'
export const SELECT_PATH = `${BROWSERS_PATH}/select`
export const ATTACH_PATH = `${BROWSERS_PATH}/attach`
export const SAVE_PATH = `${BROWSERS_PATH}/save`
/** A WebSocket of the stream route's lines: frames as binary messages, and the rest as text. */
export const PREVIEW_PATH = `${BROWSERS_PATH}/preview`
/** A WebSocket of `Input` messages for one tab. */
export const CONTROL_PATH = `${BROWSERS_PATH}/control`
/** A WebSocket of Chrome's own protocol. */
export const CDP_PATH = `${BROWSERS_PATH}/cdp`

/** A full-page screenshot is one message. */
export const MAX_CDP_MESSAGE_BYTES = 128 * 1024 * 1024
export const MAX_PUBLISHED_BYTES = 4 * 1024 * 1024
/** Longer than ArchiveBox lets its export run. */
export const SAVE_TIMEOUT_MS = 150_000

export const FIRST_RELEASE_WITH_TABS = '0.9.74'
export const publishesTabs = (version: string): boolean =>
  version.localeCompare(FIRST_RELEASE_WITH_TABS, 'en', { numeric: true }) >= 0

/** The title and URL are the page's own, and so a stranger's. */
export interface Tab {
  target_id: string
  url: string
  title: string
  available: boolean
  document_id: number
  preview_error?: string | undefined
}

/** A base persona has `persona`. A capture has the others, and runs on a fork of `persona_name`. */
export interface Source {
  persona?: string
  crawl?: string
  snapshot?: string
  persona_name?: string
  target_id?: string
}

export interface Browser {
  id: string
  cdp_url: string
  sources: Source[]
  pid: number | null
  available: true
  tabs: Tab[]
}

export interface Selection {
  id: string
  target_id: string | null
}

export interface BrowserList {
  browsers: Browser[]
  selected: Selection | null
}

export const basePersonaOf = ({ sources }: Browser): string | undefined =>
  sources.find(({ persona }) => persona)?.persona

/** The persona that the browser is, or is a fork of. */
export const personaOf = (browser: Browser): string | undefined =>
  basePersonaOf(browser) ?? browser.sources.find(({ persona_name }) => persona_name)?.persona_name

/** One of these, and perhaps `target`. */
export type Selector = Partial<Record<'current' | 'browser' | 'persona' | 'crawl' | 'snapshot' | 'target', string>>

export interface Attachment {
  browser: Browser
  targetId: string
  contextId: string
}

export interface SavedState {
  persona: string
  cookies: number
  origins: number
}

export type PreviewLine =
  | { type: 'connecting' }
  | { type: 'navigation'; url: string }
  | { type: 'frame'; document_id: number; captured_at: number; data: string }
  | { type: 'unavailable'; message: string }

export const lineOf = (line: PreviewLine): string => `${JSON.stringify(line)}\n`

/** Positions are fractions of the tab's width and height. `modifiers`: Alt 1, Ctrl 2, Meta 4, Shift 8. */
export type Input =
  | {
      type: 'mousePressed' | 'mouseReleased' | 'mouseMoved'
      x: number
      y: number
      buttons: number
      clickCount: number
      modifiers: number
    }
  | { type: 'mouseWheel'; x: number; y: number; deltaX: number; deltaY: number }
  | { type: 'keyDown' | 'keyUp'; key: string; code: string; keyCode: number; text: string; modifiers: number }
  | { type: 'text'; text: string }
