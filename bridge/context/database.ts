// Read-only access to either of ArchiveBox's databases, with rows that look the same from both.
import { resolve } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import pg from 'pg'
import type { Settings } from './settings.ts'

const TIMEOUT_MS = 10_000

export interface Database {
  /** `?` marks a parameter. Times and JSON come as text. */
  all<Row>(sql: string, ...parameters: (string | number)[]): Promise<Row[]>
  close(): Promise<void>
}

/** Everything read through it is from one moment. */
export async function openDatabase(settings: Settings, dataDir: string): Promise<Database> {
  const setting = (name: string) => settings(`ARCHIVEBOX_DATABASE_${name}`, `DATABASE_${name}`)
  const name = setting('NAME') ?? 'index.sqlite3'
  if (!/^postgres/i.test(setting('ENGINE')?.trim() ?? '')) return openSqlite(resolve(dataDir, name))
  return openPostgres({
    database: name.endsWith('.sqlite3') ? 'archivebox' : name,
    host: setting('HOST') ?? '127.0.0.1',
    port: Number(setting('PORT') ?? 5432),
    user: setting('USER') ?? 'archivebox',
    password: setting('PASSWORD') ?? '',
  })
}

function openSqlite(file: string): Database {
  const database = new DatabaseSync(file, { readOnly: true })
  database.exec(`PRAGMA busy_timeout = ${TIMEOUT_MS}; BEGIN`)
  return {
    all: <Row>(sql: string, ...parameters: (string | number)[]) =>
      Promise.resolve(database.prepare(sql).all(...parameters) as Row[]),
    close: () => Promise.resolve(database.close()),
  }
}

async function openPostgres(address: pg.ClientConfig): Promise<Database> {
  const { INT2, INT4, INT8 } = pg.types.builtins
  const types = { getTypeParser: (type: typeof INT2) => ([INT2, INT4, INT8].includes(type) ? Number : String) }
  const connect = async (more: pg.ClientConfig) => {
    const client = new pg.Client({
      ...address,
      types,
      connectionTimeoutMillis: TIMEOUT_MS,
      statement_timeout: TIMEOUT_MS,
      ...more,
    })
    await client.on('error', () => undefined).connect()
    return client
  }
  // ArchiveBox's driver prefers TLS, unverified, unless PGSSLMODE says otherwise. This one has no such mode.
  const client = process.env.PGSSLMODE
    ? await connect({})
    : await connect({ ssl: { rejectUnauthorized: false } }).catch((error: unknown) => {
        if (!String(error).includes('does not support SSL')) throw error
        return connect({})
      })
  await client.query(
    "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL TIME ZONE 'UTC'; SET LOCAL datestyle = 'ISO'",
  )
  return {
    async all<Row>(sql: string, ...parameters: (string | number)[]) {
      let count = 0
      return (
        await client.query(
          sql.replaceAll('?', () => `$${++count}`),
          parameters,
        )
      ).rows as Row[]
    },
    close: () => client.end(),
  }
}

/** An id as ArchiveBox prints it. PostgreSQL adds dashes. */
export const compactId = (id: string): string => id.replaceAll('-', '')

/** A stored UTC time as Python prints it. */
export function pythonTime(stored: string): string {
  const fraction = /\.(\d+)/.exec(stored)?.[1]?.padEnd(6, '0')
  return `${stored.slice(0, 19)}${Number(fraction) ? `.${fraction ?? ''}` : ''}+00:00`
}
