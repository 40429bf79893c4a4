import type { Dispatcher } from 'undici'
import type { SnapshotData } from '../../crds/agent-task.ts'
import { readJson } from '../../lib/bounded-json.ts'
import { sha256 } from '../../lib/credentials.ts'
import { lookUpSnapshot, MAX_RECORD_BYTES, snapshotDataOf, snapshotRecord } from '../../lib/snapshots.ts'
import { askArchiveBox, userIn } from '../access/ask-archivebox.ts'
import { keyHeader } from '../access/key-access.ts'
import type { Site } from '../directory.ts'
import type { OwnReply } from '../replies.ts'
import { KEY_REFUSALS, NO_SUCH_SNAPSHOT } from './task-replies.ts'

/** Short, since the API is asked next. */
const BRIDGE_DEADLINE_MS = 3000

/** What a submission is about, and whose it is. */
interface Subject {
  snapshotData: SnapshotData
  user: string
}

/** For a key that has passed its check. The bridge is several times quicker than the API, but a collection need not have one. */
export async function subjectOf(network: Dispatcher, site: Site, id: string, key: string): Promise<Subject | OwnReply> {
  const question = { id, keyDigest: sha256(key), deadlineMs: BRIDGE_DEADLINE_MS }
  const found = site.bridge && (await lookUpSnapshot(network, site.bridge, question).catch(() => undefined))
  if (!found?.keyOwner) return fromApi(network, site, id, key).catch(() => KEY_REFUSALS.unknown)
  return found.snapshot ? { snapshotData: snapshotDataOf(found.snapshot), user: found.keyOwner } : NO_SUCH_SNAPSHOT
}

const REFUSALS: Record<number, OwnReply> = {
  401: KEY_REFUSALS.anonymous,
  403: KEY_REFUSALS.forbidden,
  404: NO_SUCH_SNAPSHOT,
}

async function fromApi(network: Dispatcher, site: Site, id: string, key: string): Promise<Subject | OwnReply> {
  const path = `/api/v1/core/snapshot/${id}?with_archiveresults=false`
  const reply = await askArchiveBox(network, site, 'api', { method: 'GET', path, headers: keyHeader(key) })
  const refusal = REFUSALS[reply.statusCode]
  if (refusal) return reply.body.dump().then(() => refusal)
  const record = snapshotRecord.parse(await readJson(reply, MAX_RECORD_BYTES))
  return { snapshotData: snapshotDataOf(record), user: userIn(reply) }
}
