import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import type { BridgeStatus } from '../lib/bridge-protocol.ts'
import { reachServer, type ArchiveBoxServer } from './archivebox-server.ts'
import { Refusal } from './refusal.ts'

/** `archivebox version` would load all of Django. */
async function readVersion({ python }: ArchiveBoxServer): Promise<string> {
  const script = "import importlib.metadata as m; print(m.version('archivebox'))"
  return (await promisify(execFile)(python, ['-I', '-c', script])).stdout.trim()
}

export function statusReporter(revision: string): () => Promise<BridgeStatus> {
  let version: string | undefined
  return async () => {
    const known = { revision, uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 }
    try {
      const server = await reachServer()
      version ??= await readVersion(server)
      return { ...known, version }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      return { ...known, version, problem: error.problem }
    }
  }
}
