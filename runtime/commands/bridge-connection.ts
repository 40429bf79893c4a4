import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { connect, type Socket } from 'node:net'
import { setTimeout } from 'node:timers/promises'

export interface BridgeAddress {
  origin: string
  token: string
  dataDir: string
}

/** The supervisor writes it. A file, so that the token is not in the transcript of an `env`, and `kubectl exec` has it too. */
export const bridgeAddressFile = (env: NodeJS.ProcessEnv): string =>
  env.ABX_AGENT_BRIDGE_FILE ?? '/tmp/archivebox-agent-bridge.json'

/** Where the supervisor takes requests to attach to a browser. */
export const attachSocket = (env: NodeJS.ProcessEnv): string => `${bridgeAddressFile(env)}.sock`

export const CONNECT_TIMEOUT_MS = 5000

/** Waits out a restart of the bridge, as at an upgrade. Nothing has been sent by then, so nothing can run twice. */
async function dial({ hostname, port }: URL): Promise<Socket> {
  const signal = AbortSignal.timeout(CONNECT_TIMEOUT_MS)
  for (;;) {
    const socket = connect({
      host: hostname,
      port: Number(port),
      noDelay: true,
      keepAlive: true,
      keepAliveInitialDelay: 10_000,
    })
    try {
      await once(socket, 'connect', { signal })
      return socket
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ECONNREFUSED')
        throw signal.aborted ? new Error('no connection') : error
      await setTimeout(100)
    }
  }
}

/** `options` make one HTTP request or WebSocket use the connection and the runtime's token. */
export async function connectToBridge() {
  const { origin, token, dataDir } = JSON.parse(readFileSync(bridgeAddressFile(process.env), 'utf8')) as BridgeAddress
  const socket = await dial(new URL(origin))
  return { origin, dataDir, options: { headers: { authorization: `Bearer ${token}` }, createConnection: () => socket } }
}

export const unreachable = (error: unknown): string =>
  `The bridge in ArchiveBox's pod did not answer (${(error as Error).message}). Either ArchiveBox is down, or its pod has no ` +
  "working bridge. A cluster administrator can see which in the AgentRuntime's BridgeConnected condition."
