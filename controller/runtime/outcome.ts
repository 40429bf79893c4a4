import type { RuntimeState } from '../../crds/agent-runtime.ts'

/** The `Ready` condition's reasons. docs/troubleshooting.md has a row for each. */
export const REASONS = [
  'AgentRunning',
  'Starting',
  'Restarting',
  'Suspended',
  'ServiceNotFound',
  'ServiceUnusable',
  'ArchiveBoxNotRunning',
  'ArchiveBoxUnreachable',
  'DiscoveryFailed',
  'NoUrl',
  'UrlMismatch',
  'HostTaken',
  'AgentDisabled',
  'CollectionTaken',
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
] as const
export type Reason = (typeof REASONS)[number]

/** How a reconcile ends: what the status says, and when to look again if no watch fires first. */
export interface Outcome {
  state: RuntimeState
  reason: Reason
  message: string
  againMs: number
}

export const RESYNC_MS = 30_000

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
  againMs: 2000,
})

/** Thrown by a step that finds that the agent must not run. The reconcile then stops the agent's pod. */
export class Blocked extends Error {
  readonly outcome: Outcome

  constructor(reason: Reason, message: string) {
    super(message)
    this.outcome = waiting(reason, message)
  }
}
