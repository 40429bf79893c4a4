// Pieces that the kinds' schemas share. Every string and list is bounded, which CEL's cost budget requires.
import type { V1ObjectMeta } from '@kubernetes/client-node'
import { z } from 'zod'

export interface Rule {
  rule: string
  message: string
}

/** CEL rules for the API server to enforce, for use in `.meta()`. */
export const rules = (...list: Rule[]): { 'x-kubernetes-validations': Rule[] } => ({ 'x-kubernetes-validations': list })

export const objectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/)

export const labelName = z
  .string()
  .max(63)
  .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/)

export const quantity = z.custom<string | number>().meta({
  anyOf: [{ type: 'integer' }, { type: 'string' }],
  'x-kubernetes-int-or-string': true,
  pattern: '^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$',
  maxLength: 32,
})

export const time = z.string().meta({ format: 'date-time' })

export const duration = z
  .string()
  .max(32)
  .meta(
    rules({
      rule: "self.matches('^(?i) *([0-9]{1,6}([.][0-9]+)? *[smhd] *)+$')",
      message: 'must be a duration in s, m, h or d, such as 90s or 1h30m',
    }),
  )

export const budget = z.object({
  cost: z.number().min(0).optional().describe('In US dollars, as OpenCode reckons them. Some models report none.'),
  tokens: z.int().min(0).optional().describe('Input, output, reasoning and cached tokens together.'),
})
export type Budget = z.infer<typeof budget>

export interface CustomObject<Spec, Status> {
  apiVersion?: string
  kind?: string
  metadata: V1ObjectMeta & { name: string; namespace: string; uid: string }
  spec: Spec
  status?: Status
}

const condition = z.object({
  type: z.string(),
  status: z.enum(['True', 'False', 'Unknown']),
  reason: z.string(),
  message: z.string(),
  observedGeneration: z.int().optional(),
  lastTransitionTime: time,
})
export type Condition = z.infer<typeof condition>

export const conditions = z
  .array(condition)
  .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] })
