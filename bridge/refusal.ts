import type { BridgeProblem } from '../lib/bridge-protocol.ts'

/** A reason for the caller to read, as opposed to a fault of the bridge's. */
export class Refusal extends Error {
  readonly problem: BridgeProblem | undefined

  constructor(message: string, problem?: BridgeProblem) {
    super(message)
    this.problem = problem
  }
}

export function explain(error: unknown): string {
  if (error instanceof Refusal) return error.message
  console.error(error)
  return `The bridge failed: ${error instanceof Error ? error.message : String(error)}`
}
