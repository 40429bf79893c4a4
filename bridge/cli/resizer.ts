import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import type { WindowSize } from '../../lib/bridge-protocol.ts'

/** stty sets rows and columns in turn, so a command would redraw at a size that the window never had. */
const SET_SIZE = `import os, sys, termios
termios.tcsetwinsize(os.open(sys.argv[1], os.O_RDONLY | os.O_NOCTTY), (int(sys.argv[2]), int(sys.argv[3])))`

/** Sets one size at a time and skips those that have been overtaken, so a dragged window ends at its last. */
export function resizer(python: string, terminal: () => string): (size: WindowSize) => void {
  let newest: WindowSize
  let turn = Promise.resolve()
  async function set(size: WindowSize): Promise<void> {
    if (size !== newest) return
    await promisify(execFile)(python, ['-ISc', SET_SIZE, terminal(), String(size.rows), String(size.columns)])
  }
  return (size) => {
    newest = size
    turn = turn.then(() => set(size)).catch(() => undefined) // The command has ended.
  }
}
