import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { cp, readFile, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { stateFolder } from '../../lib/state-folder.ts'

/** The build puts it beside this program. */
const PACKAGE = join(import.meta.dirname, 'node_modules', '@browserbasehq', 'stagehand')

/** Chrome opens the extension's path in its own pod, so a copy goes into the collection, whole or not at all. */
export async function stagehandVariables(dataDir: string): Promise<Record<string, string>> {
  const { version } = JSON.parse(await readFile(join(PACKAGE, 'package.json'), 'utf8')) as { version: string }
  const extension = join(stateFolder(dataDir).variables.XDG_CACHE_HOME, `stagehand-${version}`)
  if (!existsSync(extension)) {
    const draft = `${extension}.${randomUUID()}.tmp`
    try {
      await cp(join(PACKAGE, 'dist', 'extension'), draft, { recursive: true })
      await rename(draft, extension)
    } catch (error) {
      if (!existsSync(extension)) throw error
    } finally {
      await rm(draft, { recursive: true, force: true })
    }
  }
  return {
    ARCHIVEBOX_STAGEHAND_MODULE: join(PACKAGE, 'dist', 'index.js'),
    STAGEHAND_EXTENSION_DIRECTORY_PATH: extension,
  }
}
