// What the controller and gateway agree on with the supervisor in an agent's pod.
import type { Dispatcher } from 'undici'
import { z } from 'zod'
import type { AgentPod } from './agent-pod.ts'

export const OPENCODE_PORT = 4096
/** The gateway's port for ArchiveBox's own plugin, which expects OpenCode there by default. */
export const ADOPTED_PORT = OPENCODE_PORT
export const SUPERVISOR_PORT = 4097
export const READY_PATH = '/ready'

export const SETTINGS_DIR = '/etc/archivebox-agent'
export const SETTINGS_FILE = 'settings.json'

export const agentSettings = z.object({
  dataDir: z.string(),
  /** ArchiveBox's address inside the cluster. */
  archiveboxOrigin: z.string(),
  bridgeOrigin: z.string(),
  urls: z.object({ base: z.string(), admin: z.string(), api: z.string() }),
  config: z.looseObject({ instructions: z.array(z.string()).optional(), plugin: z.array(z.unknown()).optional() }),
  instructions: z.string(),
  allowKeylessProvider: z.boolean(),
  allowSharing: z.boolean(),
  idleTimeout: z.string(),
  /** The path of certificates to trust besides the system's. */
  caBundle: z.string().optional(),
})
export type AgentSettings = z.infer<typeof agentSettings>

/** The supervisor's exit status when it leaves because ArchiveBox has gone. */
export const EXIT_ARCHIVEBOX_GONE = 3
/** Likewise when it has had nothing to do for its idle timeout. It leaves with 0 in order to be replaced. */
export const EXIT_ASLEEP = 4
/** And when the kernel has killed OpenCode, and only OpenCode, at the pod's memory limit. */
export const EXIT_OUT_OF_MEMORY = 5

/** The pod is not trusted, so it reports one of these words and never text of its own. */
const agentHealth = z.enum([
  'Ready',
  'Starting',
  'Leaving',
  'OpenCodeFailing',
  'OpenCodeConfigInvalid',
  'CollectionUninitialised',
  'CollectionUnwritable',
  'CaBundleMissing',
])
export type AgentHealth = z.infer<typeof agentHealth>

/** The reply at READY_PATH, with status 200 when the health is `Ready` and 503 otherwise. */
export const HEALTH_HEADER = 'x-agent-health'
export const POD_HEADER = 'x-agent-pod'
export const DIGEST_HEADER = 'x-agent-password-digest'

/** With OpenCode's credential, the request may carry a use, which takes a lease, or `RETIRE`. The reply then says what keeps it awake. */
export const WISH_HEADER = 'x-agent-wish'
export const AWAKE_HEADER = 'x-agent-awake-for'
export const RETIRE = 'Retire'
/** A reply of `Ready` to a use promises that the pod stays for this long. */
export const LEASE_MS = 4000

export const USES = ['RecentUse', 'ProviderLogin', 'Terminal', 'Task'] as const
export type Use = (typeof USES)[number]
export const AWAKE_REASONS = [...USES, 'Session', 'Command', 'NeverSleeps'] as const
export type AwakeReason = (typeof AWAKE_REASONS)[number]

export interface AgentReport {
  health: AgentHealth
  passwordDigest: string | undefined
  awakeFor: AwakeReason[] | undefined
}

/** Gives undefined when nothing answers there, or another pod does. */
export async function askSupervisor(
  dispatcher: Dispatcher,
  pod: AgentPod,
  wish?: Use | typeof RETIRE,
): Promise<AgentReport | undefined> {
  try {
    const { headers, body } = await dispatcher.request({
      origin: pod.supervisor,
      path: READY_PATH,
      method: 'GET',
      headers: { authorization: pod.authorization, [WISH_HEADER]: wish },
      signal: AbortSignal.timeout(2000),
    })
    await body.dump()
    if (headers[POD_HEADER] !== pod.uid) return undefined
    const awakeFor = headers[AWAKE_HEADER]?.toString().split(' ')
    return {
      health: agentHealth.parse(headers[HEALTH_HEADER]),
      passwordDigest: /^[0-9a-f]{64}$/.exec(String(headers[DIGEST_HEADER]))?.[0],
      awakeFor: awakeFor && AWAKE_REASONS.filter((reason) => awakeFor.includes(reason)),
    }
  } catch {
    return undefined
  }
}
