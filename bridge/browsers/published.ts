// Each Chrome's owner publishes its tabs under TMP_DIR. ArchiveBox 0.9.73 publishes none.
import { readdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import * as z from 'zod/mini'
import type { Tab } from '../../lib/browser-protocol.ts'
import { sha256 } from '../../lib/credentials.ts'
import { isRunning } from '../../lib/processes.ts'
import { readPublishedJson } from '../published-file.ts'

export const TABS_FILE = 'tabs.json'

const tab = z.looseObject({
  // It becomes part of a file's name.
  target_id: z.string().check(z.regex(/^[A-Za-z0-9]{1,64}$/)),
  url: z.string(),
  title: z.string(),
  available: z.boolean(),
  document_id: z.number(),
  preview_error: z.optional(z.string()),
})

const published = z.object({
  cdp_url: z.string(),
  connected: z.literal(true),
  owner_pid: z.int(),
  session_dir: z.string(),
  pid: z.nullish(z.int()),
  tabs: z.array(z.unknown()),
})

export type PublishedBrowser = Omit<z.infer<typeof published>, 'tabs'> & { id: string; folder: string; tabs: Tab[] }

export const liveRoot = (tmpDir: string): string => join(tmpDir, 'chrome_browser')

export function liveFolders(tmpDir: string): string[] {
  try {
    return readdirSync(liveRoot(tmpDir)).map((name) => join(liveRoot(tmpDir), name))
  } catch {
    return []
  }
}

export function publishedBrowser(folder: string): PublishedBrowser | undefined {
  const { data } = published.safeParse(readPublishedJson(join(folder, TABS_FILE)))
  // A killed owner leaves its file behind, still marked as connected.
  if (!data || sha256(data.cdp_url) !== basename(folder) || !isRunning(data.owner_pid)) return undefined
  const tabs = data.tabs.flatMap((entry) => tab.safeParse(entry).data ?? [])
  return { ...data, id: basename(folder).slice(0, 16), folder, tabs }
}
