import type { RuntimeState } from '../../crds/agent-runtime.ts'

/** What the gateway tells the page about the agent. */
export interface PageStatus {
  state: RuntimeState
  reason: string
  message: string
  dataDir: string | undefined
  /** ArchiveBox's. */
  version: string | undefined
}
