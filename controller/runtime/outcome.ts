import type { RuntimeState } from '../../crds/agent-runtime.ts'

/** The `Ready` condition's reasons. docs/troubleshooting.md has a row for each. */
export const REASONS = [
  'AgentRunning',
  'Sleeping',
  'RestartPending',
  'StartQueued',
  'Starting',
  'Restarting',
  'Suspended',
  'ServiceNotFound',
  'ServiceUnusable',
  'ArchiveBoxNotRunning',
  'ArchiveBoxUnreachable',
  'DiscoveryFailed',
  'UrlInvalid',
  'UrlMismatch',
  'HostTaken',
  'AgentDisabled',
  'CollectionTaken',
  'ClaimNotShareable',
  'NameTaken',
  'ObjectRefused',
  'Unschedulable',
  'ImagePullFailed',
  'EnvSourceMissing',
  'OutOfMemory',
  'AgentExited',
  'OpenCodeFailing',
  'OpenCodeConfigInvalid',
  'CollectionUninitialised',
  'CollectionUnwritable',
  'CaBundleMissing',
  'Uninstalled',
] as const
export type Reason = (typeof REASONS)[number]

/** How a reconcile ends: what the status says, and when to look again if no watch fires first. */
export interface Outcome {
  state: RuntimeState
  reason: Reason
  message: string
  againMs: number
  /** What the agent's supervisor reported, if it was reached. */
  passwordDigest?: string
  awakeFor?: string[]
}

export const RESYNC_MS = 30_000
/** For what is expected to change by itself, with no event to say so. */
export const SOON_MS = 2000

export const waiting = (reason: Reason, message: string, againMs = RESYNC_MS): Outcome => ({
  state: 'Waiting',
  reason,
  message,
  againMs,
})

export const starting = (reason: Reason, message: string): Outcome => ({
  state: 'Starting',
  reason,
  message,
  againMs: SOON_MS,
})

export const SLEEPING: Outcome = {
  state: 'Sleeping',
  reason: 'Sleeping',
  message: 'The agent is asleep. A request or a task wakes it.',
  againMs: RESYNC_MS,
}

/** Thrown by a step that finds that the agent must not run. The reconcile then stops the agent's pod. */
export class Blocked extends Error {
  readonly outcome: Outcome

  constructor(reason: Reason, message: string) {
    super(message)
    this.outcome = waiting(reason, message)
  }
}
