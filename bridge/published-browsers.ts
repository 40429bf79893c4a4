// Each Chrome's owner publishes its tabs under TMP_DIR. ArchiveBox 0.9.73 publishes none.
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import * as z from 'zod/mini'
import { sha256 } from '../lib/credentials.ts'
import { isRunning } from './processes.ts'
import { readPublishedJson } from './published-file.ts'

const published = z.object({
  cdp_url: z.string(),
  connected: z.literal(true),
  owner_pid: z.int(),
  session_dir: z.string(),
  pid: z.nullish(z.int()),
  tabs: z.array(z.unknown()),
})

export type PublishedBrowser = z.infer<typeof published> & { id: string }

export async function publishedBrowsers(tmpDir: string): Promise<PublishedBrowser[]> {
  const root = join(tmpDir, 'chrome_browser')
  const browsers = (await readdir(root).catch(() => [])).map(async (folder) => {
    const { data } = published.safeParse(await readPublishedJson(join(root, folder, 'tabs.json')))
    // A killed owner leaves its file behind, still marked as connected.
    return data && sha256(data.cdp_url) === folder && isRunning(data.owner_pid)
      ? [{ ...data, id: folder.slice(0, 16) }]
      : []
  })
  return (await Promise.all(browsers)).flat()
}
