// From a selector to one live browser, and perhaps one of its tabs. Nothing here guesses or falls back on another.
import { basename, dirname } from 'node:path'
import { basePersonaOf, type Selector, type Source } from '../../lib/browser-protocol.ts'
import { compactUuid } from '../../lib/uuid.ts'
import { sameName } from '../context/personas.ts'
import { Refusal } from '../refusal.ts'
import type { LiveBrowser, Survey } from './inventory.ts'

export interface Choice extends LiveBrowser {
  targetId: string | undefined
}

type Listed = Pick<Survey, 'live' | 'selected'>

const SEE_LIST = '`abx-agent browser --list` shows what is open.'

function refuse(message: string): never {
  throw new Refusal(message)
}

function byId({ live }: Listed, id: string): LiveBrowser {
  return live.find(({ browser }) => browser.id === id) ?? refuse(`That browser has closed, or never was. ${SEE_LIST}`)
}

function byPersona({ live }: Listed, name: string): LiveBrowser {
  return (
    live.find(({ browser }) => sameName(name)(basePersonaOf(browser) ?? '')) ??
    refuse(`Persona "${name}" has no open browser. Open one with: archivebox persona open NAME --headless --background`)
  )
}

function byCapture({ live }: Listed, kind: 'crawl' | 'snapshot', text: string): Choice {
  const id = compactUuid(text) ?? refuse(`--${kind} takes a ${kind}'s UUID, not "${text}".`)
  const isOfCapture = (source: Source) => compactUuid(source[kind] ?? '') === id
  const users = live.filter(({ browser }) => browser.sources.some(isOfCapture))
  const [first = refuse(`That ${kind} has no open browser: it is waiting, paused or finished. ${SEE_LIST}`)] = users
  if (kind === 'snapshot') {
    const targetId = first.browser.sources.find((source) => isOfCapture(source) && source.target_id)?.target_id
    return { ...first, targetId: targetId ?? refuse('That snapshot has no tab yet. Try again in a moment.') }
  }
  const own = users.find(({ published }) => compactUuid(basename(dirname(published.session_dir))) === id)
  return {
    ...(own ?? refuse('That crawl gives each snapshot a browser of its own. Use --snapshot.')),
    targetId: undefined,
  }
}

function find(listed: Listed, { current, browser, persona, crawl, snapshot }: Selector): Choice {
  if ([current, browser, persona, crawl, snapshot].filter((value) => value !== undefined).length !== 1)
    refuse('Give exactly one of --current, --browser, --persona, --crawl and --snapshot.')
  if (browser !== undefined) return { ...byId(listed, browser.trim().toLowerCase()), targetId: undefined }
  if (persona !== undefined)
    return { ...byPersona(listed, persona.trim() || refuse('--persona takes a name.')), targetId: undefined }
  if (crawl !== undefined) return byCapture(listed, 'crawl', crawl)
  if (snapshot !== undefined) return byCapture(listed, 'snapshot', snapshot)
  const selected = listed.selected ?? refuse(`No tab is selected on the agent page. ${SEE_LIST}`)
  return { ...byId(listed, selected.id), targetId: selected.target_id ?? undefined }
}

export function choose(listed: Listed, selector: Selector): Choice {
  const found = find(listed, selector)
  const wanted = (selector.target?.trim() ?? found.targetId)?.toUpperCase()
  if (wanted === undefined) return found
  const tab = found.browser.tabs.find(({ target_id }) => target_id.toUpperCase() === wanted)
  if (!tab?.available) refuse(`That tab has ${tab ? 'crashed' : 'closed, or never was'}. ${SEE_LIST}`)
  return { ...found, targetId: tab.target_id }
}
