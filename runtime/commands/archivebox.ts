// `archivebox` in the agent's pod: has the bridge run the real one, and stands in for it towards the shell.
import { writeSync } from 'node:fs'
import { constants } from 'node:os'
import { WebSocket } from 'ws'
import { COMMAND_PATH, FORWARDED_SIGNALS, type FromBridge, type ToBridge } from '../../lib/bridge-protocol.ts'
import { CONNECT_TIMEOUT_MS, readBridgeAddress, unreachable } from './bridge-address.ts'
import { ownInvocation, windowSize } from './invocation.ts'

/** EX_UNAVAILABLE, which ArchiveBox itself never exits with. */
const NOT_RUN = 69

const { origin, token, dataDir } = readBridgeAddress()
const socket = new WebSocket(origin + COMMAND_PATH, {
  headers: { authorization: `Bearer ${token}` },
  handshakeTimeout: CONNECT_TIMEOUT_MS,
  perMessageDeflate: false,
})
const tell = (message: ToBridge) => socket.send(JSON.stringify(message))

function fail(message: string): never {
  writeSync(2, `archivebox: ${message}\n`)
  process.exit(NOT_RUN)
}

let reading = false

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

let written: Promise<unknown> = Promise.resolve()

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

socket.on('error', (error) => fail(unreachable(error)))
socket.on('close', () =>
  fail('The connection to the bridge was lost, and the command was stopped. Check what it had done.'),
)
socket.on('upgrade', ({ socket: connection }) => connection.setKeepAlive(true, 10_000))
socket.on('open', () => {
  tell({ run: ownInvocation(dataDir) })
  for (const signal of FORWARDED_SIGNALS) process.on(signal, () => tell({ signal }))
  // The streams learn the new size from the same signal.
  process.on('SIGWINCH', () => setImmediate(() => tell({ resize: windowSize() })))
})
socket.on('message', (data: Buffer, binary) => {
  if (binary) return writeOutput(data.readUInt8(0), data.subarray(1))
  const message = JSON.parse(data.toString()) as FromBridge
  if ('more' in message) return sendMoreInput()
  if ('refused' in message) fail(message.refused)
  socket.removeAllListeners('close')
  void written.then(() => exitLike(message.exit))
})
