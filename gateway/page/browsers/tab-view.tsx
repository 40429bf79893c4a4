import { useState } from 'preact/hooks'
import { basePersonaOf, type Browser, type SavedState, type Tab } from '../../../lib/browser-protocol.ts'
import { BROWSER_ROUTES } from '../../../lib/routes.ts'
import { change } from '../change.ts'
import { usePicture } from './preview-lines.ts'
import { Takeover } from './takeover.tsx'

/** One tab's address and picture. Taking over lasts only as long as this view of it. */
export function TabView({ browser, tab }: { browser: Browser; tab: Tab }) {
  const query = new URLSearchParams({ id: browser.id, target: tab.target_id }).toString()
  const { url = tab.url, data, problem } = usePicture(query)
  const [inControl, setInControl] = useState(false)
  const [saving, setSaving] = useState(false)
  const [note, setNote] = useState<string>()

  const control = (wanted: boolean, why?: string) => {
    setInControl(wanted)
    setNote(wanted ? 'Your clicks and keys go to this tab, and not to the chat. Shift+Escape gives it back.' : why)
  }
  const save = () => {
    setSaving(true)
    void change<SavedState>(`${BROWSER_ROUTES}/save`, { id: browser.id })
      .then(({ persona, cookies }) => `Saved to ${persona} (cookies: ${cookies}). Crawls use it from their next start.`)
      .catch((error: unknown) => (error as Error).message)
      .then(setNote)
      .finally(() => setSaving(false))
  }
  return (
    <div role="tabpanel" aria-label="Selected tab" class="tab-view">
      <div class="address">
        <output aria-label="Address" aria-live="off" title={url.slice(0, 2000)}>
          {url.slice(0, 2000)}
        </output>
        {basePersonaOf(browser) && (
          <>
            <button class="action" aria-pressed={inControl} onClick={() => control(!inControl)}>
              Take over
            </button>
            <button class="action" onClick={save} disabled={saving} data-busy={saving}>
              Save login
            </button>
          </>
        )}
      </div>
      <div class="picture" data-control={inControl}>
        {data ? (
          <img src={`data:image/jpeg;base64,${data}`} alt="Live picture of the tab" />
        ) : (
          <p>{problem ?? 'Waiting for a picture…'}</p>
        )}
        {inControl && <Takeover query={query} onEnd={(why) => control(false, why)} />}
      </div>
      <p role="status">{note}</p>
    </div>
  )
}
