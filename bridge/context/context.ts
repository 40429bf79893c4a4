// The overview behind `abx-agent context`, in the JSON of the stock plugin's command.
import { join } from 'node:path'
import { compactUuid } from '../../lib/uuid.ts'
import type { Survey } from '../browsers/inventory.ts'
import { readPublishedJson } from '../published-file.ts'
import { Refusal } from '../refusal.ts'
import { readCrawls } from './crawls.ts'
import { compactId, openDatabase, pythonTime, type Database } from './database.ts'
import { currentMachine } from './machine.ts'
import { describePersonas } from './personas.ts'
import { releaseOf } from './schema.ts'
import { configFileOf, readSettings } from './settings.ts'

/** ArchiveBox samples once a minute, and only while someone watches its progress bar. */
const SAMPLE_LIFETIME_SECONDS = 180

function parseOptions({ crawl, limit = '20' }: Record<string, string | undefined>) {
  if (!/^\s*\d+\s*$/.test(limit) || Number(limit) < 1 || Number(limit) > 100) {
    throw new Refusal(`--limit takes a whole number from 1 to 100, not "${limit}".`)
  }
  const id = crawl && compactUuid(crawl)
  if (crawl !== undefined && !id) throw new Refusal(`--crawl takes a crawl's UUID, not "${crawl}".`)
  return { crawl: id, limit: Number(limit) }
}

export async function readContext(
  { server, browsers, selected }: Survey,
  options: Record<string, string | undefined>,
): Promise<object> {
  const { crawl, limit } = parseOptions(options)
  const { dataDir, tmpDir } = server
  const paths = {
    collection: dataDir,
    archive: join(dataDir, 'archive'),
    config: configFileOf(server),
    logs: join(dataDir, 'logs'),
    personas: join(dataDir, 'personas'),
    system_metrics: join(tmpDir, 'progress-system-metrics.json'),
  }
  const settings = readSettings(server)
  const database = await openDatabase(settings, dataDir)
  try {
    const release = await releaseOf(database)
    const machine = await currentMachine(database, server)
    const personas = (await database.all<{ name: string }>('SELECT name FROM personas_persona ORDER BY name')).map(
      ({ name }) => name,
    )
    return {
      observed_at: new Date().toISOString().replace('Z', '000+00:00'),
      limit_per_status: limit,
      paths,
      crawls: await readCrawls(database, { crawl, limit, release, archiveDir: paths.archive }),
      running_processes: machine ? await runningProcesses(database, machine.id, limit) : [],
      personas: await describePersonas(personas.slice(0, limit), paths.personas),
      browsers,
      selected_browser: selected,
      ...performanceOf(readPublishedJson(paths.system_metrics), Date.now()),
      only_new: isTrue(machine?.config.ONLY_NEW ?? settings('ONLY_NEW') ?? true),
    }
  } finally {
    await database.close()
  }
}

async function runningProcesses(database: Database, machine: string, limit: number): Promise<object[]> {
  const rows = await database.all<{ id: string; started_at: string | null }>(
    `SELECT id, pid, process_type, worker_type, pwd, started_at FROM machine_process
     WHERE machine_id = ? AND status = 'running' ORDER BY started_at DESC LIMIT ?`,
    machine,
    limit,
  )
  return rows.map((row) => ({
    ...row,
    id: compactId(row.id),
    started_at: row.started_at && pythonTime(row.started_at),
  }))
}

/** An old sample is withheld, since a model would take its figures for the present. */
export function performanceOf(sample: unknown, now: number): object {
  const sampledAt = (sample as { sampled_at?: unknown } | null | undefined)?.sampled_at
  const age = typeof sampledAt === 'number' ? Math.round(now / 1000 - sampledAt) : undefined
  if (age !== undefined && age <= SAMPLE_LIFETIME_SECONDS) return { performance: sample }
  return {
    performance: null,
    performance_unknown: age === undefined ? 'ArchiveBox has published no sample.' : `The last sample is ${age} s old.`,
  }
}

/** The spellings that ArchiveBox's settings take for true. It does not start with one that is neither true nor false. */
const isTrue = (value: unknown): boolean => /^"?\s*(1|on|t|true|y|yes)\s*"?$/i.test(JSON.stringify(value))
