// Each of these returns when the run is over, or with the reason for a restart.
import type { AgentHealth } from '../lib/agent-protocol.ts'
import { pause } from '../lib/program.ts'
import type { OpenCodeOutput } from './opencode-output.ts'
import { CHECK_EVERY_MS, CHECK_TIMEOUT_MS, type OpenCodeRun } from './opencode-run.ts'

const PROVIDERS_EVERY_MS = 20_000

/** A request that is cut off while OpenCode loads its providers leaves them broken for good, with all else well. */
export async function watchProviders(
  { over, ask, log }: OpenCodeRun,
  hungMs: number,
): Promise<AgentHealth | undefined> {
  for (await pause(CHECK_EVERY_MS, over); !over.aborted; await pause(PROVIDERS_EVERY_MS, over)) {
    const reply = await ask('/config/providers', hungMs)
    if (reply?.status !== 500) continue
    log.error('OpenCode cannot list its providers')
    return 'OpenCodeFailing'
  }
  return undefined
}

/** Keeps `state` true to what OpenCode does. */
export async function watchHealth(
  { over, ask, log }: OpenCodeRun,
  hungMs: number,
  output: OpenCodeOutput,
  state: { health: AgentHealth },
): Promise<AgentHealth | undefined> {
  let answered = performance.now()
  let served = false
  for (;;) {
    // /global/health stays 200 with a broken configuration or a hung plugin install. Listing sessions does not.
    const reply = await ask('/session?limit=1', Math.min(CHECK_TIMEOUT_MS, hungMs))
    if (over.aborted) return undefined
    if (reply?.status === 200) {
      if (state.health !== 'Ready') log.info('OpenCode is ready')
      state.health = 'Ready'
      answered = performance.now()
      served = true
    } else if (reply?.status === 400) {
      // OpenCode remembers a failed load, so only a new process sees the mended file.
      output.add(reply.body)
      return 'OpenCodeConfigInvalid'
    } else {
      if (served || reply) state.health = 'OpenCodeFailing'
      if (performance.now() - answered > hungMs) {
        log.error({ status: reply?.status }, `OpenCode has not served for ${hungMs / 1000} s`)
        return 'OpenCodeFailing'
      }
    }
    await pause(served || reply ? CHECK_EVERY_MS : 100, over)
  }
}
