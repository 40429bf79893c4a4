import type { Server } from 'node:http'
import { EXCHANGE_KINDS, OpenExchanges } from './access/open-exchanges.ts'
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
  metrics.gauge(
    'open_exchanges',
    'Requests, event streams, terminals and previews that are open.',
    ['kind'],
    (gauge) => {
      for (const kind of EXCHANGE_KINDS) gauge.set({ kind }, 0)
      for (const { kind } of exchanges.all) gauge.inc({ kind })
    },
  )
  const decisions = metrics.counter('access_decisions_total', 'Requests by the answer to their access check.', [
    'answer',
  ])
  const parts: Parts = {
    ...options,
    exchanges,
    mount: new Mount({ ...options, links: new AgentLinks(directory, network, metrics), exchanges }),
    duration: metrics.seconds(
      'request_duration_seconds',
      'Time from a request to the end of its reply, or to the start of a stream.',
      ['way', 'route', 'code'],
    ),
    countDecision: (answer) => decisions.inc({ answer }),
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
