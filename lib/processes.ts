// The pod's processes, from /proc. The reads are synchronous because they never touch a disk.
import { readdirSync, readFileSync } from 'node:fs'

/** Empty once the process has gone, or where it is another user's. */
export function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8')
  } catch {
    return ''
  }
}

export const allProcesses = (): number[] => readdirSync('/proc').map(Number).filter(Number.isInteger)

export const commandLineOf = (pid: number): string[] => readProc(pid, 'cmdline').split('\0').slice(0, -1)

/** The numbers on one line of a process's status, such as `Uid` or `Groups`. */
export function statusOf(pid: number, field: string): number[] {
  const line = new RegExp(`^${field}:(.*)$`, 'm').exec(readProc(pid, 'status'))?.[1]
  return line?.match(/\d+/g)?.map(Number) ?? []
}

export function environmentOf(pid: number): Record<string, string> {
  const entries = readProc(pid, 'environ').split('\0').filter(Boolean)
  return Object.fromEntries(
    entries.map((entry) => [entry.slice(0, entry.indexOf('=')), entry.slice(entry.indexOf('=') + 1)]),
  )
}

/** A process and all below it, parents first. */
export function treeOf(root: number): number[] {
  const children = Map.groupBy(allProcesses(), (pid) => statusOf(pid, 'PPid')[0])
  const tree = [root]
  for (const pid of tree) tree.push(...(children.get(pid) ?? []))
  return tree
}

/** False for a zombie too. Not judged by the command line, which is empty for a moment during an exec. */
export const isRunning = (pid: number): boolean => /^State:\s+[^ZX\s]/m.test(readProc(pid, 'status'))

/** A negative id is a process group. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name)
  } catch {
    // It has already ended.
  }
}
