import { join } from 'node:path'
import type { ArchiveBoxServer } from '../archivebox-server.ts'
import { readPublished } from '../published-file.ts'

/** Looks a setting up under any of its names. */
export type Settings = (...names: string[]) => string | undefined

export const configFileOf = ({ dataDir }: ArchiveBoxServer): string => join(dataDir, 'ArchiveBox.conf')

/** Python's configparser keeps quotes, `#` and `;` inside a value, which INI libraries do not; passwords have them. */
const ASSIGNMENT = /^[ \t]*(\w+)[ \t]*[=:](.*)$/gm

/** As ArchiveBox reads them before it has a database: the environment over the file, names in any case. */
export function readSettings(server: ArchiveBoxServer): Settings {
  const file = readPublished(configFileOf(server))?.toString() ?? ''
  const sources = [
    Object.entries(server.env),
    [...file.matchAll(ASSIGNMENT)].map(([, name = '', value = '']) => [name, value.trim()] as const),
  ]
  const maps = sources.map((entries) => new Map(entries.map(([name, value]) => [name.toUpperCase(), value])))
  return (...names) => maps.flatMap((map) => names.flatMap((name) => map.get(name) ?? []))[0]
}
