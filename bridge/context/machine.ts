import { createHmac } from 'node:crypto'
import { hostname } from 'node:os'
import type { ArchiveBoxServer } from '../archivebox-server.ts'
import { readProc } from '../../lib/processes.ts'
import type { Database } from './database.ts'

export interface Machine {
  id: string
  /** The stored configuration, which outranks the environment. */
  config: Record<string, unknown>
}

/** The server's row among the machines that have used this collection. Older ones leave processes marked as running. */
export async function currentMachine(database: Database, { pid }: ArchiveBoxServer): Promise<Machine | undefined> {
  // An entrypoint may have written it, so the server's copy comes first.
  const files = ['root/var/lib/dbus/machine-id', 'root/etc/machine-id']
  const machineId = [pid, process.pid]
    .flatMap((owner) => files.map((file) => readProc(owner, file).trim()))
    .find(Boolean)
  // Without that file, ArchiveBox goes by the network address, which is as new with each pod as the hostname is.
  const [column, value] = machineId
    ? ['guid', createHmac('sha256', machineId).update('archivebox').digest('hex')]
    : ['hostname', hostname()]
  const [row] = await database.all<{ id: string; config: string | null }>(
    `SELECT id, config FROM machine_machine WHERE ${column} = ? ORDER BY created_at DESC LIMIT 1`,
    value,
  )
  return row && { id: row.id, config: (JSON.parse(row.config ?? 'null') as Machine['config'] | null) ?? {} }
}
