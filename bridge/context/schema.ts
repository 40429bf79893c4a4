import { Refusal } from '../refusal.ts'
import type { Database } from './database.ts'

/** The last migration of each app that the context reads, in each supported release. */
const SCHEMAS = {
  '0.9.73': { core: '0058', crawls: '0019', machine: '0023', personas: '0004' },
  '0.9.74': { core: '0060', crawls: '0019', machine: '0023', personas: '0004' },
}
export type Release = keyof typeof SCHEMAS

/** Refuses any other schema, even one whose columns look right: a migration may have changed what they mean. */
export async function releaseOf(database: Database): Promise<Release> {
  const rows = await database.all<{ app: string; name: string }>(
    "SELECT app, max(name) AS name FROM django_migrations WHERE app IN ('core', 'crawls', 'machine', 'personas') GROUP BY app ORDER BY app",
  )
  const releases = Object.keys(SCHEMAS) as Release[]
  const release = releases.find((known) =>
    Object.entries(SCHEMAS[known]).every(([app, number]) =>
      rows.some((row) => row.app === app && row.name.startsWith(`${number}_`)),
    ),
  )
  if (release) return release
  throw new Refusal(
    `This collection's database schema (${rows.map(({ app, name }) => `${app}.${name}`).join(', ')}) is not one that this ` +
      `command knows; it knows those of ArchiveBox ${releases.join(' and ')}. Use \`archivebox crawl list\`, or upgrade archivebox-agent.`,
  )
}
