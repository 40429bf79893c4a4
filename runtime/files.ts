import { randomUUID } from 'node:crypto'
import { readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises'

/** For `.catch()`: a missing file gives undefined. */
export function ifMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
}

export const readIfPresent = (path: string, encoding: BufferEncoding = 'utf8'): Promise<string | undefined> =>
  readFile(path, encoding).catch(ifMissing)

/** Replaces a file whole or not at all, even on a full volume. Its mode stays, and so does a symbolic link to it. */
export async function replaceFile(path: string, content: string | Buffer): Promise<void> {
  const target = (await realpath(path).catch(ifMissing)) ?? path
  const mode = (await stat(target).catch(ifMissing))?.mode
  const draft = `${target}.${randomUUID()}.tmp`
  try {
    await writeFile(draft, content, { mode, flush: true })
    await rename(draft, target)
  } finally {
    await rm(draft, { force: true })
  }
}
