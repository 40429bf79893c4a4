import { access, constants, mkdir, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { ifMissing } from '../lib/files.ts'
import type { Logger } from '../lib/log.ts'
import { pause } from '../lib/program.ts'
import { stateFolder } from '../lib/state-folder.ts'
import { ensureIgnoreFile } from './ignore-file.ts'
import { ensureInstructions } from './instructions.ts'
import { ensureServerPassword } from './server-password.ts'
import { skipPluginDownload } from './plugin-download.ts'

/** `archivebox init` leaves these; a PostgreSQL collection has no index file. */
const MARKERS = ['index.sqlite3', 'ArchiveBox.conf']
const KEEP_UP_EVERY_MS = 2000

/** Nothing is written before this holds, because `archivebox init` refuses a folder with strange files in it. */
export async function isCollection(dataDir: string): Promise<boolean> {
  const found = await Promise.all(MARKERS.map((name) => stat(join(dataDir, name)).catch(ifMissing)))
  return found.some(Boolean)
}

export async function prepareCollection(dataDir: string): Promise<void> {
  const state = stateFolder(dataDir)
  for (const folder of [...Object.values(state.variables), state.openCodeConfig]) {
    await mkdir(folder, { recursive: true })
    await access(folder, constants.W_OK)
  }
  await skipPluginDownload(state.openCodeConfig)
}

/**
 * Puts right the files that the stock plugin overwrites whenever it cannot reach the gateway.
 * Gives the server password, which it may also have made.
 */
export async function keepUpCollection(dataDir: string): Promise<string> {
  await Promise.all([ensureIgnoreFile(dataDir), ensureInstructions(dataDir)])
  return ensureServerPassword(dataDir)
}

export async function keepUpUntil(
  over: AbortSignal,
  dataDir: string,
  log: Logger,
  onPassword: (password: string) => void,
): Promise<void> {
  let failing = false
  for (await pause(KEEP_UP_EVERY_MS, over); !over.aborted; await pause(KEEP_UP_EVERY_MS, over)) {
    try {
      onPassword(await keepUpCollection(dataDir))
      failing = false
    } catch (error) {
      if (!failing) log.warn({ err: error }, "cannot keep the collection's .ignore and instructions current")
      failing = true
    }
  }
}
