import { randomBytes } from 'node:crypto'
import { operatorKeyName, operatorKeyOf } from '../lib/credentials.ts'
import { Secrets } from '../lib/kubernetes/resources.ts'
import type { Cluster } from './cluster.ts'

/** The key that every credential derives from. Deleting its Secret rotates it. */
export async function ensureOperatorKey(cluster: Cluster): Promise<string> {
  const metadata = { namespace: cluster.config.namespace, name: operatorKeyName(cluster.config.release) }
  const secret =
    cluster.operatorKey.get(metadata) ??
    (await cluster.inTurn('operator key', async () => {
      const data = { key: randomBytes(32).toString('base64') }
      return (
        (await cluster.api.get(Secrets, metadata)) ?? cluster.api.create(Secrets, { metadata, immutable: true, data })
      )
    }))
  const key = operatorKeyOf(secret)
  if (!key) throw new Error(`Secret "${metadata.name}" has no "key". Delete it, and the controller makes a new one.`)
  return key
}
