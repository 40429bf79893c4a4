import { z } from 'zod'
import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import type { SnapshotData } from '../../crds/agent-task.ts'
import { readJson } from '../../lib/bounded-json.ts'
import { bridgeOf } from '../../lib/bridge-address.ts'
import { SNAPSHOT_PATH } from '../../lib/bridge-protocol.ts'
import { MAX_RECORD_BYTES, snapshotDataOf, snapshotRecord } from '../../lib/snapshots.ts'
import { compactUuid } from '../../lib/uuid.ts'
import type { Cluster } from '../cluster.ts'

/** Null for a snapshot that does not exist. With no bridge to ask, undefined: the prompt then has the id alone. */
export async function findSnapshot(
  id: string,
  runtime: AgentRuntime,
  operatorKey: string,
  { network }: Cluster,
): Promise<SnapshotData | null | undefined> {
  const bridge = bridgeOf(runtime, operatorKey)
  if (!bridge) return undefined
  const { origin, authorization } = bridge
  const path = `${SNAPSHOT_PATH}?id=${compactUuid(id) ?? ''}`
  const reply = await network.request({
    origin,
    path,
    method: 'GET',
    headers: { authorization },
    signal: AbortSignal.timeout(15_000),
  })
  const { snapshot } = z.object({ snapshot: snapshotRecord.nullable() }).parse(await readJson(reply, MAX_RECORD_BYTES))
  return snapshot && snapshotDataOf(snapshot)
}
