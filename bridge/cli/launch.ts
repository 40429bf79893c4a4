// Starts `archivebox` with a pipe or a terminal on each descriptor, as its caller has.
import { spawn, type ChildProcess } from 'node:child_process'
import type { Readable, Writable } from 'node:stream'
import type { Invocation, WindowSize } from '../../lib/bridge-protocol.ts'
import type { ArchiveBoxServer } from '../archivebox-server.ts'
import { treeOf } from '../../lib/processes.ts'
import { resizer } from './resizer.ts'

export interface Launched {
  child: ChildProcess
  input: Writable
  /** By the caller's descriptor. */
  outputs: Map<number, Readable>
  /** The command's process, which leads its group. */
  leader(): number | undefined
  resize(size: WindowSize): void
}

/** So that a command does not outlive a bridge that is killed. */
const TIED = ['--pdeathsig', 'TERM', '--']

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`

export function launch({ python, program, env }: ArchiveBoxServer, { args, cwd, terminal }: Invocation): Launched {
  const command = [python, program, ...args]
  const options = { cwd, env: { ...env, PWD: cwd }, detached: true }
  if (!terminal) {
    const child = spawn('setpriv', [...TIED, ...command], options)
    const outputs = new Map([
      [1, child.stdout],
      [2, child.stderr],
    ])
    return { child, input: child.stdin, outputs, leader: () => child.pid, resize: () => undefined }
  }

  // script(1) supplies the terminal. Descriptors that are not one bypass it, as 3, 4 and 5.
  const piped = [0, 1, 2].filter((descriptor) => !terminal.descriptors.includes(descriptor))
  const redirections = [...piped.map((descriptor) => `${descriptor}>&${descriptor + 3}`), '3>&- 4>&- 5>&-']
  // The caller's own terminal adds the carriage returns.
  const stty = ['stty', '-onlcr', 'rows', terminal.rows, 'cols', terminal.columns].join(' ')
  const line = `${stty}; exec ${[...command.map(quoted), ...redirections].join(' ')}`
  const child = spawn('setpriv', [...TIED, 'script', '--quiet', '--return', '--command', line, '/dev/null'], {
    ...options,
    env: { ...options.env, SHELL: '/bin/sh', TERM: terminal.type },
    stdio: ['pipe', 'pipe', 'inherit', 'pipe', 'pipe', 'pipe'],
  })
  const streams = child.stdio as unknown as (Readable & Writable)[]
  const stream = (index: number) => streams[index] as Readable & Writable
  const leader = () => (child.pid ? treeOf(child.pid)[1] : undefined)
  return {
    child,
    input: stream(piped.includes(0) ? 3 : 0),
    outputs: new Map([
      [Math.max(...terminal.descriptors), stream(1)],
      ...piped.filter(Boolean).map((descriptor) => [descriptor, stream(descriptor + 3)] as const),
    ]),
    leader,
    resize: resizer(python, () => `/proc/${leader() ?? 0}/fd/${terminal.descriptors[0] ?? 0}`),
  }
}
