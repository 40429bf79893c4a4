import type { SnapshotRecord } from '../../lib/snapshots.ts'
import type { ArchiveBoxServer } from '../archivebox-server.ts'
import { openDatabase } from './database.ts'
import { readSettings } from './settings.ts'

/** For a task that came with no API key with which to ask ArchiveBox. */
export async function readSnapshot(server: ArchiveBoxServer, id: string): Promise<{ snapshot: SnapshotRecord | null }> {
  const database = await openDatabase(await readSettings(server), server.dataDir)
  try {
    const [row] = await database.all<Omit<SnapshotRecord, 'tags'>>(
      'SELECT url, title, crawl_id FROM core_snapshot WHERE id = ?',
      id,
    )
    const tags = await database.all<{ name: string }>(
      'SELECT t.name FROM core_snapshot_tags s JOIN core_tag t ON t.id = s.tag_id WHERE s.snapshot_id = ?',
      id,
    )
    return { snapshot: row ? { ...row, tags: tags.map(({ name }) => name) } : null }
  } finally {
    await database.close()
  }
}
