import type { Phase } from '../../crds/agent-task.ts'

/** docs/agenttask.md has a row for each. */
export const TASK_REASONS = {
  Queued: 'Pending',
  RuntimeNotFound: 'Pending',
  RuntimeNotReady: 'Pending',
  DailyBudgetSpent: 'Pending',
  Working: 'Running',
  AgentUnavailable: 'Running',
  Question: 'NeedsInput',
  Permission: 'NeedsInput',
  Completed: 'Succeeded',
  Cancelled: 'Cancelled',
  NoProvider: 'Failed',
  UnknownModel: 'Failed',
  ProviderUnauthorized: 'Failed',
  ProviderError: 'Failed',
  ModelStopped: 'Failed',
  InputRejected: 'Failed',
  SnapshotNotFound: 'Failed',
  SessionDeleted: 'Failed',
  TimedOut: 'Failed',
  BudgetExceeded: 'Failed',
  DailyBudgetExceeded: 'Failed',
  TooManyInterruptions: 'Failed',
} as const satisfies Record<string, Phase>

export interface Verdict {
  reason: keyof typeof TASK_REASONS
  message: string
  result?: string
}

export const verdict = (reason: Verdict['reason'], message: string): Verdict => ({ reason, message })

export const WORKING = verdict('Working', 'The agent is working on it.')
