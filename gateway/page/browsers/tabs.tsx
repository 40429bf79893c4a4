import { useEffect, useState } from 'preact/hooks'
import { personaOf, type Browser, type BrowserList, type Selection, type Tab } from '../../../lib/browser-protocol.ts'
import { BROWSER_ROUTES } from '../../../lib/routes.ts'
import { change } from '../change.ts'
import { usePolled } from '../polling.ts'
import { TabView } from './tab-view.tsx'

const POLL_MS = 1000
const BLANK = /^(about:blank([?#].*)?|chrome:\/\/new-?tab(-page)?\/?)?$/

interface Entry {
  browser: Browser
  tab: Tab
}

const keyOf = ({ id, target_id }: Selection): string => `${id}/${target_id ?? ''}`
const selectionOf = ({ browser, tab }: Entry): Selection => ({ id: browser.id, target_id: tab.target_id })

function Owner({ entry: { browser, tab } }: { entry: Entry }) {
  const { crawl, snapshot } = browser.sources.find(({ target_id }) => target_id === tab.target_id) ?? {
    crawl: browser.sources[0]?.crawl,
  }
  const link = (noun: string, path: string, id: string | undefined) =>
    id && (
      <a
        href={`/admin/${path}/${encodeURIComponent(id)}/change/`}
        target="_blank"
        title={id}
      >{`${noun} ${id.slice(-8)}`}</a>
    )
  return (
    <p class="owner">
      <span>
        Persona <bdi>{personaOf(browser) ?? 'unknown'}</bdi>
      </span>
      {link('Crawl', 'crawls/crawl', crawl)}
      {link('Snapshot', 'core/snapshot', snapshot)}
    </p>
  )
}

function moveFocus({ key, target }: KeyboardEvent): void {
  const { previousElementSibling: before, nextElementSibling: after } = target as Element
  const next = key === 'ArrowLeft' ? before : key === 'ArrowRight' ? after : null
  if (next instanceof HTMLElement) next.focus()
}

export function Tabs() {
  const list = usePolled<BrowserList>(`${BROWSER_ROUTES}/list`, () => POLL_MS)
  const [problem, setProblem] = useState<string>()
  // A click shows at once, and holds until the server's selection changes.
  const [clicked, setClicked] = useState<string>()
  const shared = list?.value?.selected ? keyOf(list.value.selected) : undefined
  useEffect(() => setClicked(undefined), [shared])
  if (!list) return null
  if (!list.value)
    return (
      <p class="empty">The server's browsers cannot be listed right now. That takes the bridge in ArchiveBox's pod.</p>
    )

  const { browsers } = list.value
  const entries = browsers.flatMap((browser) =>
    browser.tabs.filter(({ url }) => !BLANK.test(url)).map((tab) => ({ browser, tab })),
  )
  if (entries.length === 0)
    return (
      <p class="empty">
        No page is open on the server. Start a crawl, or ask the agent to open one in a persona's browser.
      </p>
    )

  const selected = entries.find((entry) => keyOf(selectionOf(entry)) === (clicked ?? shared))
  const select = (entry: Entry) => {
    setProblem(undefined)
    setClicked(keyOf(selectionOf(entry)))
    change(`${BROWSER_ROUTES}/select`, selectionOf(entry)).catch(() => {
      setClicked(undefined)
      setProblem('That tab could not be selected. It may have closed.')
    })
  }
  return (
    <>
      {selected ? (
        <Owner entry={selected} />
      ) : (
        <p class="owner">Select a tab to watch it and to share it with the agent.</p>
      )}
      <div role="tablist" aria-label="The server's tabs" onKeyDown={moveFocus}>
        {entries.map((entry) => {
          const { browser, tab } = entry
          const label = (tab.title || tab.url).slice(0, 200)
          return (
            <button
              role="tab"
              key={keyOf(selectionOf(entry))}
              aria-selected={entry === selected}
              disabled={!tab.available}
              title={label}
              onClick={() => select(entry)}
            >
              <bdi>{label}</bdi>
              {browsers.length > 1 && browser.pid && <small>PID {browser.pid}</small>}
            </button>
          )
        })}
      </div>
      {problem && <p role="alert">{problem}</p>}
      {selected?.tab.available === false && <p class="empty">The tab has crashed.</p>}
      {selected?.tab.available && <TabView key={keyOf(selectionOf(selected))} {...selected} />}
    </>
  )
}
