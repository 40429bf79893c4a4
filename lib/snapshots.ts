// What a task's prompt says about its snapshot.
import type { Dispatcher } from 'undici'
import { z } from 'zod'
import { SNAPSHOT_LIMITS, type SnapshotData } from '../crds/agent-task.ts'
import { askBridge, type Bridge } from './bridge-client.ts'
import { SNAPSHOT_PATH } from './bridge-protocol.ts'
import { clip } from './clip.ts'

export const MAX_RECORD_BYTES = 1024 * 1024

/** As both ArchiveBox's API and the bridge give it. */
export const snapshotRecord = z.object({
  url: z.string(),
  title: z.string().nullish(),
  crawl_id: z.string().nullish(),
  tags: z.array(z.string()),
})
export type SnapshotRecord = z.infer<typeof snapshotRecord>

const lookup = z.object({ snapshot: snapshotRecord.nullable(), keyOwner: z.string().max(150).optional() })
export type SnapshotLookup = z.infer<typeof lookup>

/** With the SHA-256 of an API key, the bridge also names that key's user. */
export const lookUpSnapshot = (
  network: Dispatcher,
  bridge: Bridge,
  { id, keyDigest = '', deadlineMs }: { id: string; keyDigest?: string; deadlineMs: number },
): Promise<SnapshotLookup> =>
  askBridge(network, bridge, `${SNAPSHOT_PATH}?id=${id}&key=${keyDigest}`, lookup, {
    maxBytes: MAX_RECORD_BYTES,
    deadlineMs,
  })

export const snapshotDataOf = ({ url, title, crawl_id, tags }: SnapshotRecord): SnapshotData => ({
  url: clip(url, SNAPSHOT_LIMITS.url),
  title: title ? clip(title, SNAPSHOT_LIMITS.title) : undefined,
  crawlId: crawl_id?.replaceAll('-', '').slice(0, 32),
  tags: clip(tags.toSorted().join(','), SNAPSHOT_LIMITS.tags),
})
