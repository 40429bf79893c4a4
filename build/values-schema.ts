// What Helm checks the chart's values against. values.yaml describes them.
import { z } from 'zod'

const strings = z.record(z.string(), z.string())
const objects = z.array(z.looseObject({}))
const amounts = z.record(z.string(), z.union([z.string(), z.number()]))
const resources = z.looseObject({ requests: amounts.optional(), limits: amounts.optional() })
const placement = { nodeSelector: strings.optional(), tolerations: objects.optional() }

const image = z.strictObject({
  repository: z.string().min(1),
  // Helm reads `--set image.tag=2` as a number.
  tag: z.union([z.string(), z.number()]).optional(),
  digest: z.string().regex(/^(sha256:[0-9a-f]{64})?$/),
  pullPolicy: z.enum(['Always', 'IfNotPresent', 'Never']),
})

const component = {
  replicas: z.int().min(0),
  resources: resources.optional(),
  ...placement,
  priorityClassName: z.string(),
  podAnnotations: strings,
}

const selected = { enabled: z.boolean(), labels: strings }

const values = z.strictObject({
  // Helm adds this where the chart is another's dependency, and such a chart may add the switch.
  global: z.looseObject({}).optional(),
  enabled: z.boolean().optional(),
  image,
  imagePullSecrets: z.array(z.strictObject({ name: z.string() })).optional(),
  runtimeImage: image,
  runtimeResources: resources.optional(),
  prePull: z.strictObject({ enabled: z.boolean(), ...placement }),
  watchNamespaces: z.array(z.string().regex(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/)),
  agentNetworkPolicy: z.strictObject({
    enabled: z.boolean(),
    privateRanges: z.array(z.string().regex(/^[0-9a-fA-F:.]+\/\d{1,3}$/)),
  }),
  logLevel: z.string().regex(/^\s*(debug|info|warn|error|silent|DEBUG|INFO|WARN|ERROR|Debug|Info|Warn|Error)\s*$/),
  controller: z.strictObject({ ...component, startsPerSecond: z.number().positive() }),
  gateway: z.strictObject({
    ...component,
    autoscaling: z.strictObject({
      enabled: z.boolean(),
      maxReplicas: z.int().min(1),
      targetCpu: z.union([z.string(), z.number()]),
    }),
    requestTimeoutSeconds: z.number().positive(),
  }),
  monitoring: z.strictObject({
    serviceMonitor: z.strictObject({ ...selected, interval: z.string().regex(/^\d+[smh]$/) }),
    alerts: z.strictObject(selected),
    dashboards: z.strictObject(selected),
  }),
})

export const valuesSchema = z.toJSONSchema(values, { target: 'draft-7' })
