import { z } from 'zod'
import { runtimeSpec } from '../crds/agent-runtime.ts'
import { json } from '../lib/json-text.ts'
import { readOptions, releaseOptions, VERSION } from '../lib/program-options.ts'
import { DEREGISTRATION_MS, port } from '../lib/program.ts'

export function readControllerConfig() {
  const options = readOptions('controller', 'Reconciles AgentRuntimes, AgentTasks and AgentSchedules.', {
    ...releaseOptions,
    RUNTIME_IMAGE: z.string().min(1).default(`archivebox-agent/runtime:${VERSION}`).describe("the agent pods' image"),
    RUNTIME_PULL_POLICY: runtimeSpec.shape.imagePullPolicy.default('IfNotPresent').describe('its pull policy'),
    RUNTIME_RESOURCES: json(runtimeSpec.shape.resources).optional().describe("the agent pods' resources, as JSON"),
    NETWORK_POLICY: json(z.object({ enabled: z.boolean(), privateRanges: z.array(z.string()) }))
      .default({ enabled: true, privateRanges: [] })
      .describe("the chart's agentNetworkPolicy, as JSON"),
    STARTS_PER_SECOND: z.coerce.number().positive().default(25).describe('how fast agent pods may be started'),
    LEASE_SECONDS: z.coerce.number().int().min(1).default(15).describe('how long a silent leader keeps the lead'),
    WEBHOOK_PORT: port.default(9443).describe('for the API server'),
    METRICS_PORT: port.default(9090).describe('for Prometheus and probes'),
  })
  return {
    kubeconfig: options.KUBECONFIG,
    namespace: options.NAMESPACE,
    release: options.RELEASE,
    watchNamespaces: options.WATCH_NAMESPACES,
    podDefaults: {
      image: options.RUNTIME_IMAGE,
      imagePullPolicy: options.RUNTIME_PULL_POLICY,
      resources: options.RUNTIME_RESOURCES,
    },
    networkPolicy: options.NETWORK_POLICY,
    startsPerSecond: options.STARTS_PER_SECOND,
    leaseSeconds: options.LEASE_SECONDS,
    webhookPort: options.WEBHOOK_PORT,
    deregistrationMs: DEREGISTRATION_MS,
    metricsPort: options.METRICS_PORT,
    logLevel: options.LOG_LEVEL,
  }
}

export type ControllerConfig = ReturnType<typeof readControllerConfig>
