import { z } from 'zod'
import type { SnapshotRecord } from './tasks.ts'

/** As both ArchiveBox's API and the bridge give it. */
export const snapshotRecord = z.object({
  url: z.string(),
  title: z.string().nullish(),
  crawl_id: z.string().nullish(),
  tags: z.array(z.string()),
}) satisfies z.ZodType<SnapshotRecord>

export const MAX_RECORD_BYTES = 1024 * 1024
