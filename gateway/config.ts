import { z } from 'zod'
import { ADOPTED_PORT } from '../lib/agent-protocol.ts'
import { readOptions, releaseOptions } from '../lib/program-options.ts'
import { port } from '../lib/program.ts'

export function readGatewayConfig() {
  const options = readOptions(
    'gateway',
    "Checks access with ArchiveBox, forwards to collections' agents, and takes tasks.",
    {
      ...releaseOptions,
      HTTP_PORT: port.default(8080).describe('for the fronted way'),
      ADOPTED_PORT: port.default(ADOPTED_PORT).describe("for ArchiveBox's own plugin"),
      METRICS_PORT: port.default(9090).describe('for Prometheus and probes'),
      REQUEST_TIMEOUT_SECONDS: z.coerce
        .number()
        .positive()
        .default(120)
        .describe('how long OpenCode may stay silent on a request'),
    },
  )
  return {
    kubeconfig: options.KUBECONFIG,
    namespace: options.NAMESPACE,
    release: options.RELEASE,
    watchNamespaces: options.WATCH_NAMESPACES,
    httpPort: options.HTTP_PORT,
    adoptedPort: options.ADOPTED_PORT,
    metricsPort: options.METRICS_PORT,
    requestTimeoutMs: options.REQUEST_TIMEOUT_SECONDS * 1000,
    logLevel: options.LOG_LEVEL,
  }
}
