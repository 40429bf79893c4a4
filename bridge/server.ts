import { readFileSync } from 'node:fs'
import { createServer, type IncomingMessage, type Server } from 'node:http'
import { WebSocketServer } from 'ws'
import { COMMAND_PATH, CONTEXT_PATH, STATUS_PATH, type BridgeAccess } from '../lib/bridge-protocol.ts'
import { sha256 } from '../lib/credentials.ts'
import { reachServer } from './archivebox-server.ts'
import { serveCommand } from './cli/command.ts'
import { readContext } from './context/context.ts'
import { explain, Refusal } from './refusal.ts'
import { statusReporter } from './status.ts'

/** Linux takes 2 MiB of arguments, and JSON may spell a character in six bytes. */
const MAX_MESSAGE_BYTES = 12 * 1024 * 1024

export interface Bridge {
  server: Server
  isBusy(): boolean
}

export function createBridge({ accessFile, revision }: { accessFile: string; revision: string }): Bridge {
  const status = statusReporter(revision)
  let calls = 0

  /** The file is read each time, so that a rotated key needs no restart. Digests can be compared in any amount of time. */
  function callerOf({ headers }: IncomingMessage): keyof BridgeAccess | undefined {
    try {
      const access = JSON.parse(readFileSync(accessFile, 'utf8')) as BridgeAccess
      const digest = sha256(headers.authorization?.replace(/^Bearer /, '') ?? '')
      return digest === access.runtime ? 'runtime' : digest === access.operator ? 'operator' : undefined
    } catch {
      return undefined // The runtime has been deleted.
    }
  }

  async function answer(request: IncomingMessage): Promise<[number, object]> {
    if (!callerOf(request)) return [401, { error: "The bridge does not know this caller's token." }]
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://bridge')
    if (pathname === STATUS_PATH) return [200, await status()]
    if (pathname === CONTEXT_PATH)
      return [200, await readContext(await reachServer(), Object.fromEntries(searchParams))]
    return [404, { error: 'The bridge has no such route.' }]
  }

  const server = createServer({ keepAlive: true, keepAliveInitialDelay: 10_000 }, (request, response) => {
    calls++
    response.once('close', () => calls--)
    void answer(request)
      .catch((error: unknown) => [error instanceof Refusal ? 409 : 500, { error: explain(error) }] as const)
      .then(([code, body]) =>
        response.writeHead(code, { 'content-type': 'application/json' }).end(`${JSON.stringify(body, null, 2)}\n`),
      )
  })
  new WebSocketServer({
    server,
    path: COMMAND_PATH,
    maxPayload: MAX_MESSAGE_BYTES,
    verifyClient: ({ req }: { req: IncomingMessage }) => callerOf(req) === 'runtime',
  }).on('connection', (socket) => {
    calls++
    void serveCommand(socket).finally(() => calls--)
  })
  return { server, isBusy: () => calls > 0 }
}
