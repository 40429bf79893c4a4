// The running `archivebox server`, seen through the shared process namespace. It is the authority on what its
// entrypoint and stored configuration made of the pod spec.
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readlinkSync } from 'node:fs'
import { connect } from 'node:net'
import { userInfo } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { allProcesses, commandLineOf, environmentOf, isRunning, statusOf } from '../lib/processes.ts'
import { subcommandOf } from './cli/refusals.ts'
import { Refusal } from './refusal.ts'

export interface ArchiveBoxServer {
  pid: number
  python: string
  /** The `archivebox` script. */
  program: string
  env: NodeJS.ProcessEnv
  dataDir: string
  tmpDir: string
}

type CommandLines = Map<number, string[]>

const commandLines = (): CommandLines => new Map(allProcesses().map((pid) => [pid, commandLineOf(pid)]))

export function findServerProcess(lines = commandLines()): number | undefined {
  return [...lines].find(([pid, [python = '', program = '', ...args]]) => {
    const isServer =
      basename(python).startsWith('python') && basename(program) === 'archivebox' && subcommandOf(args) === 'server'
    // Started as root, ArchiveBox changes user by itself a moment later.
    return isServer && Boolean(statusOf(pid, 'Uid')[1])
  })?.[0]
}

/** The server's supervisord is started with its configuration file, which is in TMP_DIR. */
function findTmpDir(lines: CommandLines): string | undefined {
  const option = [...lines.values()].flat().find((arg) => /^--configuration=\/.*\/supervisord\.conf$/.test(arg))
  return option && dirname(option.slice(option.indexOf('/')))
}

const serverDown = () =>
  new Refusal(
    "ArchiveBox's server is down or still starting, and a command now would start a second runner on the collection. Try again once it is up.",
    'ServerDown',
  )

let lastReached: ArchiveBoxServer | undefined

/** Refuses unless a command started here would hand its work to the server's supervisord. */
export async function reachServer(): Promise<ArchiveBoxServer> {
  const lines = commandLines()
  const pid = findServerProcess(lines)
  const tmpDir = findTmpDir(lines)
  if (!pid || !tmpDir) throw serverDown()
  const socket = connect(join(tmpDir, 'supervisord.sock'))
  try {
    await once(socket, 'connect')
  } catch (error) {
    const isElsewhere =
      (error as NodeJS.ErrnoException).code === 'ENOENT' && !existsSync(join(tmpDir, 'supervisord.conf'))
    if (!isElsewhere) throw serverDown()
    throw new Refusal(
      `ArchiveBox's TMP_DIR, ${tmpDir}, is not on a volume that the bridge shares. See the runtime's BridgeConnected condition.`,
      'TmpDirNotShared',
    )
  } finally {
    socket.destroy()
  }
  const [python = '', program = ''] = lines.get(pid) ?? []
  return (lastReached = { pid, python, program, tmpDir, ...settingOf(pid) })
}

/** For a caller that starts nothing. What a server was started with holds for as long as it runs. */
export const runningServer = async (): Promise<ArchiveBoxServer> =>
  lastReached && isRunning(lastReached.pid) ? lastReached : reachServer()

/** A server that was started as root with no entrypoint cannot be looked into. It then has the pod spec's, as we do. */
function settingOf(pid: number): Pick<ArchiveBoxServer, 'env' | 'dataDir'> {
  const env = environmentOf(pid)
  if (Object.keys(env).length > 0) return { env, dataDir: readlinkSync(`/proc/${pid}/cwd`) }
  return { env: { ...process.env, HOME: userInfo().homedir }, dataDir: process.cwd() }
}

let version: string | undefined

/** It is the image's, so it is read once. `archivebox version` would load all of Django. */
export async function versionOf({ python }: ArchiveBoxServer): Promise<string> {
  const script = "import importlib.metadata as m; print(m.version('archivebox'))"
  return (version ??= (await promisify(execFile)(python, ['-I', '-c', script])).stdout.trim())
}
