import { once } from 'node:events'
import { createServer } from 'node:http'
import { ANY_ADDRESS } from '../lib/address.ts'
import { HEALTH_HEADER, POD_HEADER, READY_PATH, type AgentHealth } from '../lib/agent-protocol.ts'

/** Answers the kubelet, the controller and the gateway. It needs no credential, as it gives away only one word. */
export async function serveHealth(port: number, podUid: string, health: () => AgentHealth): Promise<void> {
  const server = createServer((request, response) => {
    if (request.url !== READY_PATH) return void response.writeHead(404).end()
    const now = health()
    response.writeHead(now === 'Ready' ? 200 : 503, { [HEALTH_HEADER]: now, [POD_HEADER]: podUid }).end(`${now}\n`)
  })
  await once(server.listen(port, ANY_ADDRESS), 'listening')
}
