import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { skipPluginDownload } from './plugin-download.ts'

test('the placeholder gives way to tools of the user, and a real lock file is left alone', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'config-'))
  onTestFinished(() => rm(folder, { recursive: true }))
  const lock = join(folder, 'package-lock.json')
  await skipPluginDownload(folder)
  expect(existsSync(lock)).toBe(true)
  await mkdir(join(folder, 'tools'))
  await skipPluginDownload(folder)
  expect(existsSync(lock)).toBe(false)
  await writeFile(lock, 'real')
  await skipPluginDownload(folder)
  expect(await readFile(lock, 'utf8')).toBe('real')
})
