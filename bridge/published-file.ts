import { constants, open } from 'node:fs/promises'

const MAX_BYTES = 4 * 1024 * 1024

/** A small file that another process writes. Undefined if it is missing, oversized or not a plain file. */
export async function readPublished(path: string): Promise<string | undefined> {
  // Opening a named pipe would otherwise wait for a writer.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK).catch(() => undefined)
  try {
    const stats = await file?.stat()
    return stats?.isFile() && stats.size <= MAX_BYTES ? await file?.readFile('utf8') : undefined
  } finally {
    await file?.close()
  }
}

/** Undefined also for a half-written one. */
export async function readPublishedJson(path: string): Promise<unknown> {
  try {
    return JSON.parse((await readPublished(path)) ?? '')
  } catch {
    return undefined
  }
}
