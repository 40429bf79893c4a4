// `archivebox` in the agent's pod: has the bridge run the real one.
import { once } from 'node:events'
import { writeSync } from 'node:fs'
import { WebSocket } from 'ws'
import { COMMAND_PATH } from '../../lib/bridge-protocol.ts'
import { CONNECT_TIMEOUT_MS, connectToBridge, unreachable } from './bridge-connection.ts'
import { ownInvocation } from './invocation.ts'
import { standInFor } from './remote-command.ts'

/** EX_UNAVAILABLE, to tell it from ArchiveBox's own failures. */
const NOT_RUN = 69

function fail(message: string): never {
  writeSync(2, `archivebox: ${message}\n`)
  process.exit(NOT_RUN)
}

async function open(): Promise<{ socket: WebSocket; dataDir: string }> {
  const { origin, dataDir, options } = await connectToBridge()
  const socket = new WebSocket(origin + COMMAND_PATH, {
    ...options,
    handshakeTimeout: CONNECT_TIMEOUT_MS,
    perMessageDeflate: false,
  })
  await once(socket, 'open')
  // A close follows any later error.
  return { socket: socket.on('error', () => undefined), dataDir }
}

void open().then(
  ({ socket, dataDir }) => standInFor(ownInvocation(dataDir), socket, fail),
  (error: unknown) => fail(unreachable(error)),
)
