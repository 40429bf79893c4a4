import { once } from 'node:events'
import { createServer } from 'node:http'
import { ANY_ADDRESS } from '../lib/address.ts'
import { DIGEST_HEADER, HEALTH_HEADER, POD_HEADER, READY_PATH, type AgentReport } from '../lib/agent-protocol.ts'

/** Answers the kubelet, the controller and the gateway. It needs no credential: the digest is useless without the runtime's key. */
export async function serveHealth(port: number, podUid: string, report: () => AgentReport): Promise<void> {
  const server = createServer((request, response) => {
    if (request.url !== READY_PATH) return void response.writeHead(404).end()
    const { health, passwordDigest = '' } = report()
    const headers = { [HEALTH_HEADER]: health, [POD_HEADER]: podUid, [DIGEST_HEADER]: passwordDigest }
    response.writeHead(health === 'Ready' ? 200 : 503, headers).end(`${health}\n`)
  })
  await once(server.listen(port, ANY_ADDRESS), 'listening')
}
