import { pause } from '../lib/program.ts'
import { CHECK_EVERY_MS, type OpenCodeRun } from './opencode-run.ts'
import type { Wakefulness } from './wakefulness.ts'
import { closeTerminals, workInProgress } from './work-in-progress.ts'

const WORK_EVERY_MS = 1000
/** For open pages to hear that their terminals have ended. */
const FAREWELL_MS = 500

/**
 * Resolves to true when the pod is to leave, and to false if the run ends first.
 * An agent that fails never sleeps, so that its runtime goes on saying what is wrong.
 */
export async function awaitDeparture(
  { mark, over, ask, log }: OpenCodeRun,
  wakefulness: Wakefulness,
  isReady: () => boolean,
): Promise<boolean> {
  const started = Date.now()
  for (await pause(CHECK_EVERY_MS, over); !over.aborted; await pause(WORK_EVERY_MS, over)) {
    if (!isReady()) continue
    const now = performance.now()
    const departure = wakefulness.observe(await workInProgress(mark, started, ask), now)
    if (!departure) continue
    log.info({ departure }, 'nothing is in progress; leaving')
    if (closeTerminals(mark)) await pause(FAREWELL_MS, over)
    return true
  }
  return false
}
