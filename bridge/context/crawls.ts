import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../refusal.ts'
import { domainFolder, firstUrl } from './crawl-folder.ts'
import { compactId, type Database } from './database.ts'
import type { Release } from './schema.ts'

const UNFINISHED = ['started', 'queued', 'paused', 'backoff']
/** A crawl's list of URLs may be megabytes long, and only its first is needed. */
const HEAD = 8192

const SELECT = `
  SELECT c.id, c.status, c.label, c.created_at, substr(c.urls, 1, ${HEAD}) AS head, u.username, p.name AS persona
  FROM crawls_crawl c JOIN auth_user u ON u.id = c.created_by_id LEFT JOIN personas_persona p ON p.id = c.persona_id`

interface Row {
  id: string
  status: string
  label: string
  created_at: string
  head: string
  username: string
  persona: string | null
}

export interface CrawlQuery {
  crawl: string | undefined
  limit: number
  release: Release
  archiveDir: string
}

export async function readCrawls(database: Database, query: CrawlQuery): Promise<object[]> {
  const crawls = []
  for (const row of await selectCrawls(database, query)) {
    const counts = await database.all<{ status: string; count: number }>(
      'SELECT status, count(*) AS count FROM core_snapshot WHERE crawl_id = ? GROUP BY status ORDER BY status',
      row.id,
    )
    crawls.push({
      id: compactId(row.id),
      status: row.status,
      label: row.label,
      persona: row.persona,
      output_dir: await outputDir(database, row, query),
      snapshots: Object.fromEntries(counts.map(({ status, count }) => [status, count])),
    })
  }
  return crawls
}

async function selectCrawls(database: Database, { crawl, limit }: CrawlQuery): Promise<Row[]> {
  if (crawl) {
    const rows = await database.all<Row>(`${SELECT} WHERE c.id = ?`, crawl)
    if (rows.length === 0) throw new Refusal(`There is no crawl ${crawl}. \`archivebox crawl list\` shows the ids.`)
    return rows
  }
  const rows = []
  // A limit for each status, so that a long queue hides no running or paused crawl.
  for (const status of UNFINISHED) {
    rows.push(
      ...(await database.all<Row>(`${SELECT} WHERE c.status = ? ORDER BY c.modified_at DESC LIMIT ?`, status, limit)),
    )
  }
  return rows
}

async function outputDir(database: Database, row: Row, { release, archiveDir }: CrawlQuery): Promise<string> {
  let first = firstUrl(row.head)
  if (row.head.length >= HEAD && (first?.end ?? Infinity) >= row.head.length) {
    const [whole] = await database.all<{ urls: string }>('SELECT urls FROM crawls_crawl WHERE id = ?', row.id)
    first = firstUrl(whole?.urls ?? '')
  }
  const day = row.created_at.slice(0, 10).replaceAll('-', '')
  const parent = join(archiveDir, 'users', row.username, 'crawls', day, domainFolder(first?.url ?? ''))
  const compact = join(parent, compactId(row.id))
  // The earlier release goes on using a folder whose id has dashes; the current one links to it.
  const dashed = join(parent, compactId(row.id).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'))
  return release === '0.9.73' && !existsSync(compact) && existsSync(dashed) ? dashed : compact
}
