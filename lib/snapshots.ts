// What a task's prompt says about its snapshot.
import { z } from 'zod'
import { SNAPSHOT_LIMITS, type SnapshotData } from '../crds/agent-task.ts'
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

export const snapshotDataOf = ({ url, title, crawl_id, tags }: SnapshotRecord): SnapshotData => ({
  url: clip(url, SNAPSHOT_LIMITS.url),
  title: title ? clip(title, SNAPSHOT_LIMITS.title) : undefined,
  crawlId: crawl_id?.replaceAll('-', '').slice(0, 32),
  tags: clip(tags.toSorted().join(','), SNAPSHOT_LIMITS.tags),
})
