import { z } from 'zod'
import { ADOPTED_PORT } from '../lib/agent-protocol.ts'
import { logLevel } from '../lib/log.ts'
import { port } from '../lib/program.ts'

const seconds = z.coerce.number().nonnegative()

export const gatewayConfig = z
  .object({
    NAMESPACE: z.string().min(1),
    RELEASE: z.string().min(1),
    HTTP_PORT: port.default(8080),
    ADOPTED_PORT: port.default(ADOPTED_PORT),
    METRICS_PORT: port.default(9090),
    REQUEST_TIMEOUT_SECONDS: seconds.positive().default(120),
    LOG_LEVEL: logLevel,
  })
  .transform((env) => ({
    namespace: env.NAMESPACE,
    release: env.RELEASE,
    httpPort: env.HTTP_PORT,
    adoptedPort: env.ADOPTED_PORT,
    metricsPort: env.METRICS_PORT,
    requestTimeoutMs: env.REQUEST_TIMEOUT_SECONDS * 1000,
    logLevel: env.LOG_LEVEL,
  }))
