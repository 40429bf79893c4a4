// Stands in, towards the shell, for a command that the bridge runs.
import { writeSync } from 'node:fs'
import { constants } from 'node:os'
import type { WebSocket } from 'ws'
import { FORWARDED_SIGNALS, type FromBridge, type Invocation, type ToBridge } from '../../lib/bridge-protocol.ts'
import { windowSize } from './invocation.ts'

/** Ends this process as the command ends, or calls `fail` if the command does not run to its end. */
export function standInFor(invocation: Invocation, socket: WebSocket, fail: (message: string) => never): void {
  const tell = (message: ToBridge) => socket.send(JSON.stringify(message))
  let reading = false
  let written: Promise<unknown> = Promise.resolve()

  /** Standard input is not touched until the command asks for it. */
  function sendMoreInput(): void {
    const { stdin } = process
    if (!reading) {
      reading = true
      // From here on, the terminal on the other side does the echoing and the line editing.
      if (stdin.isTTY) stdin.setRawMode(true)
      const ended = () => tell({ inputEnded: true })
      stdin.once('end', ended).once('error', ended)
      stdin.on('data', (chunk) => {
        stdin.pause()
        socket.send(chunk)
      })
    }
    stdin.resume()
  }

  function writeOutput(descriptor: number, data: Buffer): void {
    // Descriptor 0 is the echo of a terminal that is the input only.
    if (descriptor === 0) return void writeSync(0, data)
    const output = descriptor === 1 ? process.stdout : process.stderr
    if (output.listenerCount('error') === 0) output.on('error', () => tell({ outputClosed: descriptor }))
    socket.pause()
    const done = new Promise((resolve) => output.write(data, resolve))
    written = written.then(() => done).then(() => socket.resume())
  }

  /** Dies of the same signal, since a shell stops a loop only for a command that did. */
  function exitLike(status: number | NodeJS.Signals): void {
    if (typeof status === 'number') process.exit(status)
    if (reading && process.stdin.isTTY) process.stdin.setRawMode(false)
    process.removeAllListeners(status)
    process.kill(process.pid, status)
    process.exit(128 + constants.signals[status])
  }

  socket.on('close', () =>
    fail('The connection to the bridge was lost, and the command was stopped. Check what it had done.'),
  )
  socket.on('message', (data: Buffer, binary) => {
    if (binary) return writeOutput(data.readUInt8(0), data.subarray(1))
    const message = JSON.parse(data.toString()) as FromBridge
    if ('more' in message) return sendMoreInput()
    if ('refused' in message) fail(message.refused)
    socket.removeAllListeners('close')
    void written.then(() => exitLike(message.exit))
  })
  tell({ run: invocation })
  for (const signal of FORWARDED_SIGNALS) process.on(signal, () => tell({ signal }))
  // The streams learn the new size from the same signal.
  process.on('SIGWINCH', () => setImmediate(() => tell({ resize: windowSize() })))
}
