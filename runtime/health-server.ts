import { once } from 'node:events'
import { createServer } from 'node:http'
import { ANY_ADDRESS } from '../lib/address.ts'
import {
  AWAKE_HEADER,
  DIGEST_HEADER,
  HEALTH_HEADER,
  POD_HEADER,
  READY_PATH,
  RETIRE,
  USES,
  WISH_HEADER,
  type AgentHealth,
} from '../lib/agent-protocol.ts'
import { sha256 } from '../lib/credentials.ts'
import type { Wakefulness } from './wakefulness.ts'

export interface HealthOptions {
  port: number
  podUid: string
  /** OpenCode's. It takes this to lease or retire the agent. */
  authorization: string
  wakefulness: Wakefulness
  report: () => { health: AgentHealth; passwordDigest: string | undefined }
}

/** Answers the kubelet, the controller and the gateway. Health needs no credential: the digest is useless without the runtime's key. */
export async function serveHealth({ port, podUid, authorization, wakefulness, report }: HealthOptions): Promise<void> {
  const expected = sha256(authorization)
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    if (request.url !== READY_PATH) return void response.writeHead(404).end()
    const isOperator = sha256(request.headers.authorization ?? '') === expected
    const wish = isOperator ? request.headers[WISH_HEADER] : undefined
    const use = USES.find((known) => known === wish)
    if (use) wakefulness.lease(use, performance.now())
    if (wish === RETIRE) wakefulness.retiring = true

    const { health: own, passwordDigest = '' } = report()
    const health = wakefulness.departure ? 'Leaving' : own
    const headers = {
      [HEALTH_HEADER]: health,
      [POD_HEADER]: podUid,
      [DIGEST_HEADER]: passwordDigest,
      ...(isOperator && { [AWAKE_HEADER]: wakefulness.awakeFor(performance.now()).join(' ') }),
    }
    response.writeHead(health === 'Ready' ? 200 : 503, headers).end(`${health}\n`)
  })
  await once(server.listen(port, ANY_ADDRESS), 'listening')
}
