// The CustomResourceDefinitions, derived from the zod schemas.
import { z } from 'zod'
import { runtimeSpec, runtimeStatus } from './agent-runtime.ts'
import { scheduleSpec, scheduleStatus } from './agent-schedule.ts'
import { taskSpec, taskStatus } from './agent-task.ts'
import { rules, type Rule } from './fields.ts'
import { GROUP, MAX_RUNTIME_NAME, RUNTIME_NAME, VERSION } from './names.ts'

export interface Schema {
  type?: string
  description?: string
  default?: unknown
  enum?: string[]
  required?: string[]
  properties?: Record<string, Schema>
  items?: Schema
}

interface Column {
  name: string
  type: string
  jsonPath: string
  priority?: number
}

export interface Kind {
  kind: string
  description: string
  spec: z.ZodType
  status: z.ZodType
  rules: Rule[]
  columns: Column[]
}

const ready = (field: string): string => `.status.conditions[?(@.type=="Ready")].${field}`

export const kinds: Kind[] = [
  {
    kind: 'AgentRuntime',
    description: 'An OpenCode agent for one ArchiveBox collection.',
    spec: runtimeSpec,
    status: runtimeStatus,
    rules: [
      {
        rule: `self.metadata.name.matches('${RUNTIME_NAME.source}')`,
        message:
          `the name becomes part of a Service's name, so it must start with a letter, ` +
          `have no dots and be at most ${MAX_RUNTIME_NAME} characters long`,
      },
    ],
    columns: [
      { name: 'Ready', type: 'string', jsonPath: ready('status') },
      { name: 'State', type: 'string', jsonPath: '.status.state' },
      { name: 'URL', type: 'string', jsonPath: '.status.url' },
      { name: 'Reason', type: 'string', jsonPath: '.status.conditions[?(@.status=="False")].reason' },
      { name: 'ArchiveBox', type: 'string', jsonPath: '.status.archivebox.version', priority: 1 },
      { name: 'Awake for', type: 'string', jsonPath: '.status.awakeFor', priority: 1 },
      { name: 'Message', type: 'string', jsonPath: ready('message'), priority: 1 },
    ],
  },
  {
    kind: 'AgentTask',
    description: "One prompt for a collection's agent, run to a recorded end.",
    spec: taskSpec,
    status: taskStatus,
    rules: [],
    columns: [
      { name: 'Runtime', type: 'string', jsonPath: '.spec.runtime' },
      { name: 'Phase', type: 'string', jsonPath: '.status.phase' },
      { name: 'Reason', type: 'string', jsonPath: '.status.reason' },
      { name: 'Tokens', type: 'integer', jsonPath: '.status.tokens' },
      { name: 'Cost', type: 'number', jsonPath: '.status.cost' },
      { name: 'By', type: 'string', jsonPath: '.status.requestedBy', priority: 1 },
      { name: 'Session', type: 'string', jsonPath: '.status.sessionUrl', priority: 1 },
      { name: 'Message', type: 'string', jsonPath: '.status.message', priority: 1 },
    ],
  },
  {
    kind: 'AgentSchedule',
    description: 'Makes AgentTasks on a cron schedule.',
    spec: scheduleSpec,
    status: scheduleStatus,
    rules: [
      {
        rule: 'self.metadata.name.size() <= 240',
        message: "the name becomes part of its tasks' names, so it may have 240 characters",
      },
    ],
    columns: [
      { name: 'Schedule', type: 'string', jsonPath: '.spec.schedule' },
      { name: 'Zone', type: 'string', jsonPath: '.spec.timeZone' },
      { name: 'State', type: 'string', jsonPath: ready('reason') },
      { name: 'Last', type: 'date', jsonPath: '.status.lastScheduleTime' },
      { name: 'Next', type: 'string', jsonPath: '.status.nextScheduleTime' },
      { name: 'Message', type: 'string', jsonPath: ready('message'), priority: 1 },
    ],
  },
]

export function openApiSchema(schema: z.ZodType): Schema {
  return z.toJSONSchema(schema, {
    target: 'openapi-3.0',
    io: 'input',
    unrepresentable: 'any',
    override({ jsonSchema }) {
      // A structural schema may not have both.
      if (jsonSchema.properties) delete jsonSchema.additionalProperties
    },
  }) as Schema
}

export const plural = ({ kind }: Kind): string => `${kind.toLowerCase()}s`

export function definition(kind: Kind): object {
  const openAPIV3Schema = {
    type: 'object',
    description: kind.description,
    required: ['spec'],
    properties: {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      metadata: { type: 'object' },
      spec: openApiSchema(kind.spec),
      status: openApiSchema(kind.status),
    },
    ...(kind.rules.length > 0 && rules(...kind.rules)),
  }
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    // Deleting a definition deletes every object of its kind, so `helm uninstall` must leave it.
    metadata: { name: `${plural(kind)}.${GROUP}`, annotations: { 'helm.sh/resource-policy': 'keep' } },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: { kind: kind.kind, plural: plural(kind), singular: kind.kind.toLowerCase(), categories: ['archivebox'] },
      versions: [
        {
          name: VERSION,
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: [
            ...kind.columns,
            { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
          ],
          schema: { openAPIV3Schema },
        },
      ],
    },
  }
}
