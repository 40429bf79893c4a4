import { useState } from 'preact/hooks'
import { usePolled } from './polling.ts'

interface Crawl {
  id: string
  label: string
  status: string
  total_snapshots: number
  completed_snapshots: number
}

/** The part of ArchiveBox's /progress.json that both releases have. */
interface Progress {
  crawls_active: number
  crawls_queued: number
  snapshots_queued: number
  active_crawls?: Crawl[]
}

const count = (amount: number, noun: string): string => `${amount.toLocaleString()} ${noun}${amount === 1 ? '' : 's'}`

function summary({ crawls_active, crawls_queued, snapshots_queued }: Progress): string {
  const parts = [
    crawls_active > 0 && `${count(crawls_active, 'crawl')} running`,
    crawls_queued > 0 && `${count(crawls_queued, 'crawl')} waiting`,
    snapshots_queued > 0 && `${count(snapshots_queued, 'page')} queued`,
  ]
  return parts.filter(Boolean).join(' · ') || 'No crawls running'
}

export function CrawlProgress() {
  const [open, setOpen] = useState(false)
  // The list of crawls is the costly part for ArchiveBox, so it is asked for only while it shows.
  const progress = usePolled<Progress>(open ? '/progress.json' : '/progress.json?tree=0', () => (open ? 1500 : 4000))
  const crawls = progress?.value?.active_crawls
  return (
    <>
      <button class="pill" popovertarget="crawls" data-busy={Boolean(progress?.value?.crawls_active)}>
        {progress?.value ? summary(progress.value) : progress ? 'Crawl progress unavailable' : 'Crawls'}
      </button>
      <section
        id="crawls"
        popover="auto"
        aria-label="Crawl progress"
        onToggle={({ newState }) => setOpen(newState === 'open')}
      >
        {crawls?.length === 0 && <p>Nothing is being archived right now.</p>}
        <ul>
          {crawls?.map((crawl) => (
            <li key={crawl.id}>
              <a href={`/admin/crawls/crawl/${encodeURIComponent(crawl.id)}/change/`}>{crawl.label}</a>
              <progress aria-label={crawl.label} max={crawl.total_snapshots || 1} value={crawl.completed_snapshots} />
              <small>
                {crawl.status}, {crawl.completed_snapshots.toLocaleString()} of {count(crawl.total_snapshots, 'page')}
              </small>
            </li>
          ))}
        </ul>
        <a href="/admin/crawls/crawl/">All crawls</a>
      </section>
    </>
  )
}
