import { z } from 'zod'
import { runtimeSpec } from '../crds/agent-runtime.ts'
import { logLevel } from '../lib/log.ts'
import { DEREGISTRATION_MS, json, port } from '../lib/program.ts'

export const controllerConfig = z
  .object({
    NAMESPACE: z.string().min(1),
    RELEASE: z.string().min(1),
    RUNTIME_IMAGE: z.string().min(1),
    RUNTIME_PULL_POLICY: runtimeSpec.shape.imagePullPolicy.default('IfNotPresent'),
    RUNTIME_RESOURCES: json(runtimeSpec.shape.resources).optional(),
    STARTS_PER_SECOND: z.coerce.number().positive().default(20),
    LEASE_SECONDS: z.coerce.number().int().min(1).default(15),
    WEBHOOK_PORT: port.default(9443),
    METRICS_PORT: port.default(9090),
    LOG_LEVEL: logLevel,
  })
  .transform((env) => ({
    namespace: env.NAMESPACE,
    release: env.RELEASE,
    podDefaults: {
      image: env.RUNTIME_IMAGE,
      imagePullPolicy: env.RUNTIME_PULL_POLICY,
      resources: env.RUNTIME_RESOURCES,
    },
    startsPerSecond: env.STARTS_PER_SECOND,
    leaseSeconds: env.LEASE_SECONDS,
    webhookPort: env.WEBHOOK_PORT,
    deregistrationMs: DEREGISTRATION_MS,
    metricsPort: env.METRICS_PORT,
    logLevel: env.LOG_LEVEL,
  }))

export type ControllerConfig = z.infer<typeof controllerConfig>
