import { z } from 'zod'
import { objectName, rules } from './fields.ts'

const selector = z.object({
  matchLabels: z.record(z.string(), z.string()).optional(),
  matchExpressions: z
    .array(z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() }))
    .optional(),
})

const peer = z.object({
  ipBlock: z.object({ cidr: z.string(), except: z.array(z.string()).optional() }).optional(),
  namespaceSelector: selector.optional(),
  podSelector: selector.optional(),
})

const port = z.object({
  protocol: z.enum(['TCP', 'UDP', 'SCTP']).optional(),
  port: z.custom<string | number>().meta({ 'x-kubernetes-int-or-string': true }).optional(),
  endPort: z.int().optional(),
})

export const network = z.object({
  egress: z
    .array(z.object({ to: z.array(peer).optional(), ports: z.array(port).optional() }))
    .max(64)
    .optional()
    .describe('More that it may reach, as in a NetworkPolicy: a model in the cluster, say, or a private proxy.'),
  proxy: z
    .object({
      url: z
        .string()
        .max(512)
        .meta(
          rules({
            rule: "self.trim().matches('^(?i)https?://[^@/[:space:]]+/?$')",
            message:
              'must be an http or https address with no password; for one, set HTTPS_PROXY in spec.env from a Secret',
          }),
        )
        .describe('For HTTP and HTTPS.'),
      except: z
        .array(z.string().max(253))
        .max(64)
        .optional()
        .describe("Hosts and `.domains` to reach directly, besides the cluster's own."),
    })
    .optional()
    .describe('An outbound proxy.'),
  caBundle: z
    .object({
      name: objectName,
      key: z
        .string()
        .max(253)
        .regex(/^[-\w][-.\w]*$/)
        .default('ca.crt'),
    })
    .optional()
    .describe(
      "The `name` of a ConfigMap, and its `key` (`ca.crt`), with PEM certificates to trust besides the system's.",
    ),
})
