import type { BridgeStatus } from '../lib/bridge-protocol.ts'
import { isStateFolderMoved, STATE_FOLDER_SETTING } from '../lib/state-folder.ts'
import { reachServer, versionOf, type ArchiveBoxServer } from './archivebox-server.ts'
import { readSettings } from './context/settings.ts'
import { Refusal } from './refusal.ts'

/** ArchiveBox mirrors its stored configuration in its file, so the database can be left alone. */
const hasMovedStateFolder = (server: ArchiveBoxServer): boolean =>
  isStateFolderMoved(server.dataDir, readSettings(server)(STATE_FOLDER_SETTING))

export async function readStatus(revision: string): Promise<BridgeStatus> {
  const known = { revision, uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 }
  try {
    const server = await reachServer()
    return { ...known, version: await versionOf(server), stateFolderMoved: hasMovedStateFolder(server) }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return { ...known, problem: error.problem }
  }
}
