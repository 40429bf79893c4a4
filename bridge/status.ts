import type { BridgeStatus } from '../lib/bridge-protocol.ts'
import { reachServer, versionOf } from './archivebox-server.ts'
import { Refusal } from './refusal.ts'

export async function readStatus(revision: string): Promise<BridgeStatus> {
  const known = { revision, uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 }
  try {
    return { ...known, version: await versionOf(await reachServer()) }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return { ...known, problem: error.problem }
  }
}
