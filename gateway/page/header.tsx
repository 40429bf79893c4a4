import { AGENT_PAGE } from '../../lib/routes.ts'
import { CrawlProgress } from './crawl-progress.tsx'
import { Tasks } from './tasks/task-list.tsx'

const LINKS = [
  ['Add', '/add/'],
  ['Crawls', '/admin/crawls/crawl/'],
  ['Snapshots', '/admin/core/snapshot/'],
  ['Log', '/admin/core/archiveresult/'],
  ['Tags', '/admin/core/tag/'],
  ['Agent', AGENT_PAGE],
] as const

export function Header() {
  return (
    <header>
      <a class="skip" href="#agent">
        Skip to the agent
      </a>
      <a class="brand" href="/admin/">
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <path d="M2.5 4h19v5h-19zM4.5 9v11h15V9M9.5 13h5" />
        </svg>
        ArchiveBox
      </a>
      <nav aria-label="ArchiveBox">
        {LINKS.map(([label, href]) => (
          <a key={href} href={href} aria-current={href === AGENT_PAGE ? 'page' : undefined}>
            {label}
          </a>
        ))}
      </nav>
      <Tasks />
      <CrawlProgress />
    </header>
  )
}
