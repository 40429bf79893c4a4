import { randomBytes } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { createFile } from '../lib/files.ts'
import { stateFolder } from '../lib/state-folder.ts'

/** What ArchiveBox's own plugin sends when it adopts this agent. Whichever of the two comes first makes the file. */
export async function ensureServerPassword(dataDir: string): Promise<string> {
  const path = stateFolder(dataDir).serverPassword
  await createFile(path, randomBytes(32).toString('base64url'), 0o600)
  return (await readFile(path, 'utf8')).trim()
}
