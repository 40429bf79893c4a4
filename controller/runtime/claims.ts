import type { AgentRuntime } from '../../crds/agent-runtime.ts'
import { VolumeClaims } from '../../lib/kubernetes/resources.ts'
import type { Cluster } from '../cluster.ts'
import type { Collection } from './discovery.ts'
import { Blocked } from './outcome.ts'

/** A pod that waited for such a claim would take it from ArchiveBox at its next restart. */
export async function assertShareable(
  { metadata: { namespace } }: AgentRuntime,
  { root, nested }: Collection,
  { api }: Cluster,
): Promise<void> {
  for (const name of new Set(
    [root, ...nested].flatMap(({ source }) => source.persistentVolumeClaim?.claimName ?? []),
  )) {
    if (!(await api.get(VolumeClaims, { namespace, name }))?.spec?.accessModes?.includes('ReadWriteOncePod')) continue
    throw new Blocked(
      'ClaimNotShareable',
      `Claim "${name}" is ReadWriteOncePod, so a second pod cannot mount it. Use ReadWriteOnce.`,
    )
  }
}
