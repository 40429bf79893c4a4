import { useState } from 'preact/hooks'
import { FIRST_RELEASE_WITH_TABS, publishesTabs } from '../../../lib/browser-protocol.ts'
import { recall, remember } from '../storage.ts'
import { Tabs } from './tabs.tsx'
import './panel.css'

const OPEN_KEY = 'archivebox-agent.browsers.open'
const SHARE_KEY = 'archivebox-agent.browsers.share'
/** In percent of the window's width. */
const SHARE = { least: 20, usual: 35, most: 75, step: 5 }
const WIDE = '(width >= 1100px)'

const bounded = (share: number): number => Math.min(SHARE.most, Math.max(SHARE.least, share))

/** A collapsed panel asks the server for nothing. */
export function BrowserPanel({ version }: { version: string | undefined }) {
  const [open, setOpen] = useState(() => (recall(OPEN_KEY) ?? String(matchMedia(WIDE).matches)) === 'true')
  const [share, setShare] = useState(() => bounded(Number(recall(SHARE_KEY)) || SHARE.usual))
  const toggle = () => {
    remember(OPEN_KEY, String(!open))
    setOpen(!open)
  }
  const resize = (wanted: number) => {
    remember(SHARE_KEY, String(bounded(wanted)))
    setShare(bounded(wanted))
  }
  return (
    <aside class="browsers" aria-label="Server browsers" data-open={open} style={{ '--share': `${share}%` }}>
      {open && (
        <div
          role="separator"
          aria-label="Width of the browser panel"
          aria-orientation="vertical"
          aria-valuenow={Math.round(share)}
          aria-valuemin={SHARE.least}
          aria-valuemax={SHARE.most}
          tabIndex={0}
          onPointerDown={(event) => {
            event.preventDefault() // Or the drag would select text.
            event.currentTarget.setPointerCapture(event.pointerId)
          }}
          onPointerMove={({ currentTarget, pointerId, clientX }) =>
            currentTarget.hasPointerCapture(pointerId) && resize(100 - (100 * clientX) / innerWidth)
          }
          onKeyDown={({ key }) =>
            resize(share + SHARE.step * (Number(key === 'ArrowLeft') - Number(key === 'ArrowRight')))
          }
        />
      )}
      <button class="toggle" aria-expanded={open} onClick={toggle}>
        Server browsers
      </button>
      {open &&
        (version && !publishesTabs(version) ? (
          <p class="empty">
            ArchiveBox {version} does not publish its browsers' tabs. This panel needs ArchiveBox{' '}
            {FIRST_RELEASE_WITH_TABS} or later.
          </p>
        ) : (
          <Tabs />
        ))}
    </aside>
  )
}
