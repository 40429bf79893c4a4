import { existsSync, realpathSync } from 'node:fs'
import { isatty } from 'node:tty'
import type { Invocation, WindowSize } from '../../lib/bridge-protocol.ts'

export function windowSize(): WindowSize {
  const { rows, columns } = [process.stdout, process.stderr].find(({ isTTY }) => isTTY) ?? {}
  return { rows: rows || 24, columns: columns || 80 }
}

function isOutside(path: string, dataDir: string): boolean {
  // A pipe behind /dev/fd has no real path.
  return existsSync(path) && (path.startsWith('/dev/fd/') || !`${realpathSync(path)}/`.startsWith(`${dataDir}/`))
}

/** This process's own call, for the bridge to repeat. Nothing of the environment goes along but the terminal's type. */
export function ownInvocation(dataDir: string): Invocation {
  const args = process.argv.slice(2)
  const descriptors = [0, 1, 2].filter((descriptor) => isatty(descriptor))
  const words = args.slice(1).map((arg) => arg.replace(/^--[\w-]+=/, ''))
  return {
    args,
    cwd: process.cwd(),
    localPaths: words.filter((word) => !word.startsWith('/dev/std') && isOutside(word, dataDir)),
    terminal: descriptors.length > 0 ? { descriptors, type: process.env.TERM ?? 'xterm', ...windowSize() } : undefined,
  }
}
