// The running `archivebox server`, seen through the shared process namespace. It is the authority on what its
// entrypoint and stored configuration made of the pod spec.
import { once } from 'node:events'
import { existsSync, readlinkSync } from 'node:fs'
import { connect } from 'node:net'
import { userInfo } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { allProcesses, commandLineOf, environmentOf, statusOf } from './processes.ts'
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

export function findServerProcess(): number | undefined {
  return allProcesses().find((pid) => {
    const [python = '', program = '', ...args] = commandLineOf(pid)
    const isServer =
      basename(python).startsWith('python') &&
      basename(program) === 'archivebox' &&
      args.find((arg) => !arg.startsWith('-')) === 'server'
    // Started as root, ArchiveBox changes user by itself a moment later.
    return isServer && Boolean(statusOf(pid, 'Uid')[1])
  })
}

/** The server's supervisord is started with its configuration file, which is in TMP_DIR. */
function findTmpDir(): string | undefined {
  const option = allProcesses()
    .flatMap(commandLineOf)
    .find((arg) => /^--configuration=\/.*\/supervisord\.conf$/.test(arg))
  return option && dirname(option.slice(option.indexOf('/')))
}

const serverDown = () =>
  new Refusal(
    "ArchiveBox's server is down or still starting, and a command now would start a second runner on the collection. Try again once it is up.",
    'ServerDown',
  )

/** Refuses unless a command started here would hand its work to the server's supervisord. */
export async function reachServer(): Promise<ArchiveBoxServer> {
  const pid = findServerProcess()
  const tmpDir = findTmpDir()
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
  const [python = '', program = ''] = commandLineOf(pid)
  return { pid, python, program, tmpDir, ...settingOf(pid) }
}

/** A server that was started as root with no entrypoint cannot be looked into. It then has the pod spec's, as we do. */
function settingOf(pid: number): Pick<ArchiveBoxServer, 'env' | 'dataDir'> {
  const env = environmentOf(pid)
  if (Object.keys(env).length > 0) return { env, dataDir: readlinkSync(`/proc/${pid}/cwd`) }
  return { env: { ...process.env, HOME: userInfo().homedir }, dataDir: process.cwd() }
}
