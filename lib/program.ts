// How each program starts and stops.
import { setTimeout } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { z } from 'zod'

/** Reads the program's configuration from its environment, or exits naming the variables that are wrong. */
export function readEnvironment<T>(schema: z.ZodType<T>): T {
  const result = schema.safeParse(process.env)
  if (result.success) return result.data
  console.error(`The environment is not usable:\n${z.prettifyError(result.error)}`)
  process.exit(2)
}

export const port = z.coerce.number().int().min(0).max(65535)

/** Services and ingress controllers go on sending to a pod for a moment after it is told to stop. */
export const DEREGISTRATION_MS = 5000

/** Left to itself, V8 sizes the heap by the machine, and lets garbage grow to several times what is in use. */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1')
  setFlagsFromString('--heap-growing-percent=25')
}

/** Aborts at the first SIGTERM or SIGINT. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController()
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => controller.abort())
  return controller.signal
}

export async function aborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve, { once: true }))
}

/** Waits, and returns early without an error once the signal aborts. */
export async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  await setTimeout(milliseconds, undefined, { signal }).catch(() => undefined)
}
