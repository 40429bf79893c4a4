import { pino, type Logger } from 'pino'
import { z } from 'zod'

export type { Logger }

export const logLevel = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.enum(['debug', 'info', 'warn', 'error', 'silent']))
  .default('info')

export function createLog(program: string, level: z.infer<typeof logLevel>): Logger {
  return pino({
    level,
    base: { program },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
  })
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))
