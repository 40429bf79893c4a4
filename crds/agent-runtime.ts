import { z } from 'zod'
import {
  budget,
  conditions,
  duration,
  labelName,
  objectName,
  quantity,
  rules,
  time,
  type CustomObject,
} from './fields.ts'
import { network } from './network.ts'

const MAX_ID = 2_147_483_647
const userId = z.int().min(1).max(MAX_ID)
const groupId = z.int().min(0).max(MAX_ID)

const reverseProxy = z.object({
  trustedProxies: z
    .array(
      z
        .string()
        .max(64)
        .meta(
          rules({
            rule: 'isIP(self.trim()) || isCIDR(self.trim())',
            message: 'must be an IP address or a CIDR range, such as 10.0.4.0/24',
          }),
        ),
    )
    .min(1)
    .max(64)
    .describe('Addresses or CIDR ranges from which the gateway believes the user header.'),
  userHeader: z
    .string()
    .max(128)
    .regex(/^[A-Za-z0-9_-]+$/)
    .default('Remote-User')
    .describe("ArchiveBox's `REVERSE_PROXY_USER_HEADER`."),
})

const archivebox = z.object({
  service: labelName.describe('The Service in front of ArchiveBox, in this namespace. It must have a selector.'),
  url: z
    .string()
    .max(300)
    .meta(
      rules({
        rule: "self.trim().matches('^(?i)https?://([*][.])?([a-z0-9_]([-a-z0-9_.]*)|\\\\[[0-9a-f:]+\\\\])(:[0-9]{1,5})?/*$')",
        message: "must be ArchiveBox's BASE_URL with its scheme and no path, such as https://archive.example.org",
      }),
    )
    .optional()
    .describe("ArchiveBox's `BASE_URL`; only the fronted way needs it. Default: a literal `BASE_URL` in its pod spec."),
  port: z
    .int()
    .min(1)
    .max(65535)
    .optional()
    .describe("The Service's port for ArchiveBox. Default: its only port, else the one named `http`, else 5797."),
  container: labelName
    .optional()
    .describe(
      "ArchiveBox's container. Default: the one whose image or name is `archivebox`, else the one with the port.",
    ),
  dataDir: z
    .string()
    .max(1024)
    .meta(rules({ rule: "self.matches('^/+[^/]')", message: 'must be an absolute path other than /' }))
    .optional()
    .describe('Where ArchiveBox sees the collection. Default: a literal `DATA_DIR` in its pod spec, else `/data`.'),
  claimName: objectName.optional().describe('The claim that holds the collection. Default: the volume at `dataDir`.'),
  subPath: z
    .string()
    .max(1024)
    .meta(
      rules({
        rule: "!self.startsWith('/') && !self.matches('(^|/)[.][.](/|$)')",
        message: 'must be a relative path without ".."',
      }),
    )
    .optional()
    .describe("The collection's folder in that volume. Default: as ArchiveBox mounts it."),
  nestedMounts: z
    .boolean()
    .default(true)
    .describe('Whether the agent also gets the persistent volumes that ArchiveBox mounts below `dataDir`.'),
  runAsUser: userId
    .optional()
    .describe(
      "The agent's uid. Default: ArchiveBox's `runAsUser`, else its `PUID`, else what the bridge reports, else 911.",
    ),
  runAsGroup: groupId
    .optional()
    .describe(
      "The agent's gid. Default: ArchiveBox's `runAsGroup`, else its `PGID`, else what the bridge reports, else 911.",
    ),
  supplementalGroups: z
    .array(groupId)
    .max(64)
    .optional()
    .describe("Default: ArchiveBox's `supplementalGroups` and `fsGroup`."),
  seLinuxOptions: z
    .object({ user: z.string(), role: z.string(), type: z.string(), level: z.string() })
    .partial()
    .optional()
    .describe("Default: ArchiveBox's."),
  nodeName: objectName.optional().describe("Of ArchiveBox's pods, follow only those on this node. Default: any node."),
  tolerations: z
    .array(
      z
        .object({
          key: z.string(),
          operator: z.enum(['Equal', 'Exists']),
          value: z.string(),
          effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']),
          tolerationSeconds: z.int(),
        })
        .partial(),
    )
    .max(64)
    .optional()
    .describe("As in a pod. Default: ArchiveBox's."),
  reverseProxy: reverseProxy.optional().describe('Set this where a reverse proxy logs users in to ArchiveBox.'),
})

const opencode = z.object({
  config: z
    .looseObject({
      snapshot: z
        .boolean()
        .meta(rules({ rule: '!self', message: 'checkpoints would copy the whole collection, so they stay off' }))
        .optional(),
      share: z.enum(['manual', 'auto', 'disabled']).optional(),
      instructions: z.array(z.string()).optional(),
      plugin: z.array(z.unknown().meta({ 'x-kubernetes-preserve-unknown-fields': true })).optional(),
    })
    .meta({ 'x-kubernetes-preserve-unknown-fields': true })
    .optional()
    .describe("OpenCode's own configuration. It outranks the files in the state folder."),
  allowKeylessProvider: z
    .boolean()
    .default(false)
    .describe("Offer OpenCode's hosted free models, which need no key. Prompts and files then go to their operators."),
  allowSharing: z
    .boolean()
    .default(false)
    .describe(
      "Leave OpenCode's `share` setting to its configuration. The pinned OpenCode publishes no session either way.",
    ),
})

const keyReference = z.object({ name: objectName, key: z.string().min(1).max(253), optional: z.boolean().optional() })
const sourceReference = z.object({ name: objectName, optional: z.boolean().optional() })
const oneOf = (first: string, second: string) =>
  rules({ rule: `has(self.${first}) != has(self.${second})`, message: `set one of ${first} and ${second}` })

const variable = z
  .object({
    name: z
      .string()
      .max(253)
      .regex(/^[A-Za-z_][A-Za-z0-9_]*$/)
      .meta(
        rules({
          rule:
            "!self.matches('^(HOME|GIT_DIR|XDG_(CONFIG|DATA|STATE|CACHE)_HOME|ARCHIVEBOX_AGENT_.*|" +
            "OPENCODE_(SERVER_.*|CONFIG_CONTENT))$')",
          message: 'is set by the runtime itself; put OpenCode settings in spec.opencode.config',
        }),
      ),
    value: z.string().max(16_384).optional(),
    valueFrom: z
      .object({ secretKeyRef: keyReference.optional(), configMapKeyRef: keyReference.optional() })
      .meta(oneOf('secretKeyRef', 'configMapKeyRef'))
      .optional(),
  })
  .meta(rules({ rule: '!has(self.value) || !has(self.valueFrom)', message: 'set value or valueFrom, not both' }))

const amounts = z.object({ cpu: quantity, memory: quantity, 'ephemeral-storage': quantity }).partial()

export const taskHistory = z.object({
  maxAge: duration.default('7d').describe('How long after its end each is kept. `0s` is for ever.'),
  maxCount: z.int().min(1).max(10_000).default(500).describe('How many are kept.'),
})

const usage = z.object({
  day: z.string(),
  tokens: z.int(),
  cost: z.number(),
  sessions: z.array(z.object({ id: z.string(), tokens: z.int(), cost: z.number() })),
})

export const runtimeSpec = z.object({
  archivebox: archivebox.describe(
    'The ArchiveBox to serve. Fields after `url` override what is discovered from its pod.',
  ),
  frontDoor: z.boolean().default(false).describe("Pass every path that is not the agent's on to ArchiveBox."),
  suspend: z.boolean().default(false).describe('Stop the agent. Its sessions and logins stay.'),
  idleTimeout: duration.default('15m').describe('How long the agent stays awake with nothing to do. `0s` is for ever.'),
  restartDeadline: duration
    .default('1h')
    .describe("How long a change or an upgrade waits for the agent's work in progress. `0s` is for ever."),
  maxConcurrentTasks: z
    .int()
    .min(1)
    .max(50)
    .default(2)
    .describe('How many tasks run at a time. Those that wait for input do not count.'),
  maxQueuedTasks: z
    .int()
    .min(1)
    .max(10_000)
    .default(1000)
    .describe('With this many tasks waiting, intake answers 429.'),
  budget: z
    .object({
      perTask: budget.optional().describe('The most that one task may use.'),
      perDay: budget.optional().describe('The most that all tasks together may use from one midnight UTC to the next.'),
    })
    .optional()
    .describe('[Limits on tasks](agenttask.md#budgets). What people do in chat is not counted.'),
  taskHistory: taskHistory
    .optional()
    .describe('When finished tasks from intake or a schedule are deleted. Their sessions stay.'),
  env: z
    .array(variable)
    .max(128)
    .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] })
    .optional()
    .describe('Variables for the agent, as in a container, such as a provider key from a Secret.'),
  envFrom: z
    .array(
      z
        .object({
          prefix: z.string().max(63).optional(),
          secretRef: sourceReference.optional(),
          configMapRef: sourceReference.optional(),
        })
        .meta(oneOf('secretRef', 'configMapRef')),
    )
    .max(32)
    .optional()
    .describe('Secrets and ConfigMaps whose keys all become variables, as in a container.'),
  opencode: opencode
    .meta(
      rules({
        rule: "self.allowSharing || !has(self.config) || !has(self.config.share) || self.config.share == 'disabled'",
        message: 'config.share publishes sessions, so it also needs allowSharing: true',
      }),
    )
    .optional()
    .describe('How OpenCode is set up.'),
  instructions: z.string().max(65_536).optional().describe('Text added to the system prompt of every session.'),
  resources: z
    .object({ requests: amounts.optional(), limits: amounts.optional() })
    .meta(
      rules(
        ...['cpu', 'memory'].map((name) => ({
          rule:
            `!has(self.requests) || !has(self.limits) || !has(self.requests.${name}) || !has(self.limits.${name}) || ` +
            `!quantity(string(self.requests.${name})).isGreaterThan(quantity(string(self.limits.${name})))`,
          message: `the ${name} request is above its limit`,
        })),
      ),
    )
    .optional()
    .describe("As in a container. Default: the chart's `runtimeResources`."),
  network: network.optional().describe("[The agent's network](install.md#network)."),
  runtimeClassName: objectName.optional().describe("A RuntimeClass for the agent's pod."),
  image: z
    .string()
    .max(512)
    .regex(/^\S+$/)
    .optional()
    .describe("A runtime image, built on this release's. Default: the chart's `runtimeImage`."),
  imagePullPolicy: z.enum(['Always', 'IfNotPresent', 'Never']).optional().describe("Default: the chart's."),
  imagePullSecrets: z
    .array(z.object({ name: objectName }))
    .max(16)
    .optional()
    .describe('Secrets in this namespace for pulling the runtime image.'),
})

export const runtimeStatus = z.object({
  observedGeneration: z.int().optional(),
  state: z
    .enum(['Waiting', 'Starting', 'Running', 'Sleeping', 'Suspended'])
    .optional()
    .describe('`Waiting` means that something has to change first; the `Ready` condition says what.'),
  url: z.string().optional().describe('The agent page.'),
  archivebox: z
    .object({
      port: z.int().optional().describe("The Service's port."),
      version: z.string().optional().describe("ArchiveBox's version, as the bridge last reported it."),
      uid: z.int().optional().describe("The user that ArchiveBox's server runs as, likewise."),
      gid: z.int().optional().describe('Its group.'),
      baseUrl: z.string().optional().describe("ArchiveBox's public origin."),
      subdomains: z.boolean().optional().describe('Whether ArchiveBox serves its admin from the `admin.` subdomain.'),
      dataDir: z.string().optional().describe("The collection's path in both pods."),
    })
    .optional()
    .describe('What was discovered.'),
  awakeFor: z
    .array(z.string())
    .optional()
    .describe('[What keeps the agent awake](#sleep), as of the last half minute.'),
  sleep: z
    .object({ since: time, generation: z.int().optional() })
    .optional()
    .describe('Present while it sleeps. Removing it wakes the agent.'),
  restartPendingSince: time.optional().describe('Since when a change has been waiting for work in progress.'),
  usage: usage
    .optional()
    .describe('The `tokens` and `cost` of tasks on one `day`, and the `sessions` that are still being counted.'),
  passwordDigest: z.string().optional().describe('A keyed digest of `opencode/server_password`, for the adopted way.'),
  conditions: conditions
    .optional()
    .describe('`Ready`, `BridgeConnected` and `Fronted`; and `StateFolderShared`, only while that is false.'),
})

export type RuntimeSpec = z.infer<typeof runtimeSpec>
export type RuntimeStatus = z.infer<typeof runtimeStatus>
export type RuntimeState = NonNullable<RuntimeStatus['state']>

export type Usage = z.infer<typeof usage>
export type AgentRuntime = CustomObject<RuntimeSpec, RuntimeStatus>
