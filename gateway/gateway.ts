import type { Server } from 'node:http'
import { OpenExchanges } from './access/open-exchanges.ts'
import { createAdoptedPort } from './adopted-port.ts'
import { AgentLinks } from './agent/agent-links.ts'
import { Mount } from './agent/mount.ts'
import { createFrontedPort } from './fronted-port.ts'
import { drain } from './http-server.ts'
import type { GatewayOptions, Parts } from './parts.ts'

export interface Gateway {
  fronted: Server
  adopted: Server
  /** Ends streams at once, and resolves when other requests have finished. */
  close(): Promise<unknown>
}

export async function createGateway(options: GatewayOptions): Promise<Gateway> {
  const { directory, network, metrics } = options
  const exchanges = new OpenExchanges()
  metrics.gauge('open_exchanges', 'Requests, event streams and terminals open to agents.', [], (gauge) =>
    gauge.set(exchanges.size),
  )
  const parts: Parts = {
    ...options,
    exchanges,
    mount: new Mount({ ...options, links: new AgentLinks(directory, network), exchanges }),
    duration: metrics.seconds('request_duration_seconds', 'Time from a request to the end of its reply.', [
      'way',
      'route',
      'code',
    ]),
  }
  const ports = { fronted: await createFrontedPort(parts), adopted: createAdoptedPort(parts) }
  return {
    ...ports,
    close() {
      exchanges.shutDown()
      return Promise.all(Object.values(ports).map(drain))
    },
  }
}
