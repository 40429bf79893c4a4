import { randomUUID } from 'node:crypto'
import { link, lstat, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises'

/** For `.catch()`: a missing file gives undefined. */
export function ifMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
}

export const readIfPresent = (path: string, encoding: BufferEncoding = 'utf8'): Promise<string | undefined> =>
  readFile(path, encoding).catch(ifMissing)

async function viaDraft(
  path: string,
  content: string | Buffer,
  mode: number | undefined,
  publish: typeof rename,
): Promise<void> {
  const draft = `${path}.${randomUUID()}.tmp`
  try {
    await writeFile(draft, content, { mode, flush: true })
    await publish(draft, path)
  } finally {
    await rm(draft, { force: true })
  }
}

/** Replaces a file whole or not at all, even on a full volume. Its mode stays, and so does a symbolic link to it. */
export async function replaceFile(path: string, content: string | Buffer): Promise<void> {
  const target = (await realpath(path).catch(ifMissing)) ?? path
  await viaDraft(target, content, (await stat(target).catch(ifMissing))?.mode, rename)
}

/** Makes a whole file unless something is there, or gets there first. */
export async function createFile(path: string, content: string, mode?: number): Promise<void> {
  if (await lstat(path).catch(ifMissing)) return
  await viaDraft(path, content, mode, link).catch((error: unknown) => {
    const { code } = error as NodeJS.ErrnoException
    // SMB and FUSE volumes have no hard links.
    if (code === 'EPERM' || code === 'ENOTSUP' || code === 'ENOSYS')
      return writeFile(path, content, { mode, flag: 'wx' })
    if (code !== 'EEXIST') throw error
  })
}
