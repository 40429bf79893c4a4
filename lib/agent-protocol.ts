// What the controller and gateway agree on with the supervisor in an agent's pod.
import type { Dispatcher } from 'undici'
import { z } from 'zod'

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
})
export type AgentSettings = z.infer<typeof agentSettings>

/** The supervisor's exit status when it leaves because ArchiveBox has gone. */
export const EXIT_ARCHIVEBOX_GONE = 3

/** The pod is not trusted, so it reports one of these words and never text of its own. */
export const agentHealth = z.enum([
  'Ready',
  'Starting',
  'OpenCodeFailing',
  'OpenCodeConfigInvalid',
  'CollectionUninitialised',
  'CollectionUnwritable',
])
export type AgentHealth = z.infer<typeof agentHealth>

/** The reply at READY_PATH, with status 200 when the health is `Ready` and 503 otherwise. */
export const HEALTH_HEADER = 'x-agent-health'
export const POD_HEADER = 'x-agent-pod'
export const DIGEST_HEADER = 'x-agent-password-digest'

export interface AgentReport {
  health: AgentHealth
  passwordDigest: string | undefined
}

/** Gives undefined when nothing answers there, or another pod does. */
export async function askSupervisor(
  dispatcher: Dispatcher,
  origin: string,
  podUid: string,
): Promise<AgentReport | undefined> {
  try {
    const signal = AbortSignal.timeout(2000)
    const { headers, body } = await dispatcher.request({ origin, path: READY_PATH, method: 'GET', signal })
    await body.dump()
    if (headers[POD_HEADER] !== podUid) return undefined
    return {
      health: agentHealth.parse(headers[HEALTH_HEADER]),
      passwordDigest: /^[0-9a-f]{64}$/.exec(String(headers[DIGEST_HEADER]))?.[0],
    }
  } catch {
    return undefined
  }
}
