// Input is fetched only once the command reads it. Sent at once, as ssh does, it would be lost to whatever comes next:
// `while read url; do archivebox add "$url"; done < list` would stop after its first line.
import { setTimeout } from 'node:timers/promises'
import { isRunning, readProc, treeOf } from '../../lib/processes.ts'
import { subcommandOf } from './refusals.ts'

const POLL_MS = 10
/** The first fields of /proc/PID/syscall: `read(0, ...)`, or a `select` over descriptor 0 alone. */
const WAITS_FOR_INPUT = process.arch === 'arm64' ? /^(63 0x0|72 0x1) / : /^(0 0x0|(23|270) 0x1) /

/** These look for input without waiting for it, or wait in a way that does not show. */
function pollsForInput(args: string[]): boolean {
  const subcommand = subcommandOf(args)
  if (subcommand === 'shell' || subcommand === 'manage') return !args.some((arg) => /^(-c|--command)/.test(arg))
  return subcommand === 'mcp'
}

/** Resolves to whether the command wanted input before it ended. */
export async function wantsInput(args: string[], root: number): Promise<boolean> {
  if (pollsForInput(args)) return true
  let tree = [root]
  for (let round = 1; isRunning(root); round++) {
    await setTimeout(round < 500 ? POLL_MS : POLL_MS * 10)
    if (round % 10 === 0) tree = treeOf(root)
    const calls = tree.map((pid) => readProc(pid, 'syscall'))
    // A sandboxed or hardened kernel does not show the call. There, input is sent unasked.
    const isHidden = round >= 20 && !calls[0]
    if (isHidden || calls.some((call) => WAITS_FOR_INPUT.test(call))) return isRunning(root)
  }
  return false
}
