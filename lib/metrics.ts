// The only module that imports the Prometheus client.
import fastify, { type FastifyInstance } from 'fastify'
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client'

import { ANY_ADDRESS } from './address.ts'

const PREFIX = 'archivebox_agent_'
const SECONDS = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60]

export class Metrics {
  readonly #registry = new Registry()

  counter<Label extends string>(name: string, help: string, labelNames: Label[] = []): Counter<Label> {
    return new Counter({ name: PREFIX + name, help, labelNames, registers: [this.#registry] })
  }

  seconds<Label extends string>(
    name: string,
    help: string,
    labelNames: Label[] = [],
    buckets = SECONDS,
  ): Histogram<Label> {
    return new Histogram({ name: PREFIX + name, help, labelNames, buckets, registers: [this.#registry] })
  }

  /** A gauge that `read` fills at each scrape. */
  gauge<Label extends string>(
    name: string,
    help: string,
    labelNames: Label[],
    read: (gauge: Gauge<Label>) => void,
  ): void {
    new Gauge({
      name: PREFIX + name,
      help,
      labelNames,
      registers: [this.#registry],
      collect() {
        this.reset()
        read(this)
      },
    })
  }

  /** Serves /metrics and the kubelet's probes, on a port that is never public. */
  async serve(port: number, isReady: () => boolean): Promise<FastifyInstance> {
    collectDefaultMetrics({ register: this.#registry })
    const app = fastify({ forceCloseConnections: true })
    app.get('/metrics', async (_, reply) => reply.type(this.#registry.contentType).send(await this.#registry.metrics()))
    app.get('/healthz', () => 'ok')
    app.get('/readyz', (_, reply) => (isReady() ? reply.send('ok') : reply.code(503).send('not ready')))
    await app.listen({ port, host: ANY_ADDRESS })
    return app
  }
}
