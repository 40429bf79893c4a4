// The reads are synchronous: these files are small, and a preview's frame ages with every turn of the event loop.
import { closeSync, constants, fstatSync, openSync, readFileSync, watch } from 'node:fs'
import { MAX_PUBLISHED_BYTES } from '../lib/browser-protocol.ts'

/** A small file that another process writes. Undefined if it is missing, oversized or not a plain file. */
export function readPublished(path: string): Buffer | undefined {
  let file: number | undefined
  try {
    // Opening a named pipe would otherwise wait for a writer.
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK)
    const stats = fstatSync(file)
    return stats.isFile() && stats.size <= MAX_PUBLISHED_BYTES ? readFileSync(file) : undefined
  } catch {
    return undefined
  } finally {
    if (file !== undefined) closeSync(file)
  }
}

/** Undefined also for a half-written one. */
export function parsePublished(content: Buffer | undefined): unknown {
  try {
    return JSON.parse(content?.toString() ?? '')
  } catch {
    return undefined
  }
}

export const readPublishedJson = (path: string): unknown => parsePublished(readPublished(path))

/** Calls back when a folder's entry, or any of them, changes. A folder that is not there has no changes. */
export function watchPublished(
  folder: string,
  name: string | undefined,
  signal: AbortSignal,
  listener: () => void,
): void {
  try {
    watch(folder, { signal, persistent: false }, (_, changed) => (!name || changed === name) && listener()).on(
      'error',
      listener,
    )
  } catch {
    // Every caller also looks once a second.
  }
}
