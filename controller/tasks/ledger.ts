// What a runtime's tasks have used today, and which of their sessions are open. It is in the runtime's status, in one
// piece, so each token is counted once whatever crashes, and a session is stopped even if its task has been deleted.
import type { AgentRuntime, Usage as Ledger } from '../../crds/agent-runtime.ts'
import type { Budget } from '../../crds/fields.ts'
import type { Usage } from './sessions.ts'

export type { Ledger }

const DAY_MS = 86_400_000

export const untilTomorrowMs = (now: number): number => DAY_MS - (now % DAY_MS)

export function ledgerOf({ status }: AgentRuntime, now: number): Ledger {
  const day = new Date(now).toISOString().slice(0, 10)
  const fresh = { day, tokens: 0, cost: 0, sessions: status?.usage?.sessions ?? [] }
  return status?.usage?.day === day ? status.usage : fresh
}

/** `counted` is what an earlier runtime of this name has seen the session use. */
export const opened = (ledger: Ledger, id: string, { tokens = 0, cost = 0 }: Partial<Usage> = {}): Ledger =>
  ledger.sessions.some((session) => session.id === id)
    ? ledger
    : { ...ledger, sessions: [...ledger.sessions, { id, tokens, cost }] }

export const closed = (ledger: Ledger, id: string): Ledger => ({
  ...ledger,
  sessions: ledger.sessions.filter((session) => session.id !== id),
})

/** Adds what an open session has used since it was last counted. Totals never fall. */
export function counted(ledger: Ledger, id: string, usage: Usage): Ledger {
  const before = ledger.sessions.find((session) => session.id === id)
  if (!before) return ledger
  const after = { id, tokens: Math.max(before.tokens, usage.tokens), cost: Math.max(before.cost, usage.cost) }
  return {
    ...ledger,
    tokens: Math.min(ledger.tokens + after.tokens - before.tokens, Number.MAX_SAFE_INTEGER),
    cost: Number((ledger.cost + after.cost - before.cost).toFixed(6)),
    sessions: ledger.sessions.map((session) => (session === before ? after : session)),
  }
}

/** The limit that this usage has reached, in words. */
export function limitReached({ tokens = 0, cost = 0 }: Partial<Usage>, budget: Budget | undefined): string | undefined {
  if (tokens >= (budget?.tokens ?? Infinity)) return `${budget?.tokens ?? 0} tokens`
  return cost >= (budget?.cost ?? Infinity) ? `$${budget?.cost ?? 0}` : undefined
}
