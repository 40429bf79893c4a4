import { sha256 } from '../../lib/credentials.ts'
import type { SnapshotLookup, SnapshotRecord } from '../../lib/snapshots.ts'
import type { ArchiveBoxServer } from '../archivebox-server.ts'
import { openDatabase, type Database } from './database.ts'
import { readSettings } from './settings.ts'

/** For the owner of an older key, the gateway asks ArchiveBox. */
const MAX_KEYS = 1000

export async function readSnapshot(server: ArchiveBoxServer, id: string, keyDigest = ''): Promise<SnapshotLookup> {
  const database = await openDatabase(readSettings(server), server.dataDir)
  try {
    const [row] = await database.all<Omit<SnapshotRecord, 'tags'>>(
      'SELECT url, title, crawl_id FROM core_snapshot WHERE id = ?',
      id,
    )
    const tags = await database.all<{ name: string }>(
      'SELECT t.name FROM core_snapshot_tags s JOIN core_tag t ON t.id = s.tag_id WHERE s.snapshot_id = ?',
      id,
    )
    return {
      snapshot: row ? { ...row, tags: tags.map(({ name }) => name) } : null,
      keyOwner: keyDigest ? await ownerOf(keyDigest, database) : undefined,
    }
  } finally {
    await database.close()
  }
}

/** For the record. Whether the key is good is for ArchiveBox to say. */
async function ownerOf(keyDigest: string, database: Database): Promise<string | undefined> {
  const keys = await database.all<{ token: string; username: string }>(
    'SELECT k.token, u.username FROM api_apitoken k JOIN auth_user u ON u.id = k.created_by_id ORDER BY k.created_at DESC LIMIT ?',
    MAX_KEYS,
  )
  return keys.find(({ token }) => sha256(token) === keyDigest)?.username
}
