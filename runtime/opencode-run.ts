import { basicAuthorization } from '../lib/credentials.ts'
import type { Logger } from '../lib/log.ts'
import { poll, type Reply } from './poll.ts'

export const CHECK_EVERY_MS = 2000
export const CHECK_TIMEOUT_MS = 10_000

/** One OpenCode process, from when it listens. */
export interface OpenCodeRun {
  /** In its environment, and in that of all that it starts. */
  mark: string
  /** Aborts when it has ended, or is to. */
  over: AbortSignal
  ask: (path: string, timeoutMs?: number) => Promise<Reply | undefined>
  log: Logger
}

export function askerOf(port: number, password: string, over: AbortSignal): OpenCodeRun['ask'] {
  return (path, timeoutMs = CHECK_TIMEOUT_MS) =>
    poll(`http://127.0.0.1:${port}${path}`, timeoutMs, basicAuthorization(password), over)
}
