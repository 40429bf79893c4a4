import { basename, dirname, join } from 'node:path'
import { publishedBrowsers } from '../published-browsers.ts'
import { readPublished } from '../published-file.ts'
import type { Database } from './database.ts'
import { sameName } from './personas.ts'

type Source = Record<string, string>

/** The Chrome hooks that are running, each with the session folders whose browser it may be using. */
async function runningHooks(database: Database, machine: string): Promise<{ folders: string[]; source: Source }[]> {
  const rows = await database.all<{ pwd: string; cmd: string; env: string }>(
    "SELECT pwd, cmd, env FROM machine_process WHERE machine_id = ? AND status = 'running' AND pwd LIKE '%/chrome'",
    machine,
  )
  const hooks = rows.map(async ({ pwd, cmd, env }) => {
    const { CRAWL_DIR, ACTIVE_PERSONA } = JSON.parse(env) as Record<string, string | undefined>
    const option = (name: string) =>
      (JSON.parse(cmd) as string[]).findLast((arg) => arg.startsWith(name))?.slice(name.length)
    const fields = {
      crawl: CRAWL_DIR ? basename(CRAWL_DIR) : option('--crawl-id='),
      snapshot: option('--snapshot-id='),
      persona_name: ACTIVE_PERSONA || undefined,
      target_id: (await readPublished(join(pwd, 'target_id.txt')))?.trim(),
    }
    const source = Object.fromEntries(
      Object.entries(fields).filter((field): field is [string, string] => field[1] !== undefined),
    )
    return { folders: CRAWL_DIR ? [pwd, join(CRAWL_DIR, 'chrome')] : [pwd], source }
  })
  return Promise.all(hooks)
}

export async function readBrowsers(
  database: Database,
  machine: string | undefined,
  tmpDir: string,
  personas: string[],
): Promise<object[]> {
  const browsers = await publishedBrowsers(tmpDir)
  const hooks = machine && browsers.length > 0 ? await runningHooks(database, machine) : []
  return browsers.map(({ id, cdp_url, session_dir, pid = null, tabs }) => {
    const persona =
      basename(session_dir) === '.browser' ? personas.find(sameName(basename(dirname(session_dir)))) : undefined
    const sources = [
      ...(persona ? [{ persona }] : []),
      ...hooks.filter(({ folders }) => folders.includes(session_dir)).map(({ source }) => source),
    ]
    const distinct = new Map(sources.map((source) => [JSON.stringify(source), source]))
    return { id, cdp_url, sources: [...distinct.values()], pid, available: true, tabs }
  })
}
