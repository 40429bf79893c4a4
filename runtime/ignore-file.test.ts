import { lstat, mkdtemp, readFile, rm, stat, symlink, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { ensureIgnoreFile, withFinalRule } from './ignore-file.ts'

const STOCK = '# ArchiveBox: do not recursively index collection payloads or agent state.\n*\n'
const OURS = withFinalRule('')

test.each([
  ['no final newline', '*.tmp', '*.tmp\n'],
  ["the stock plugin's block, twice", `a\n${STOCK}b\n${STOCK}`, 'a\nb\n'],
  ['that block saved on Windows', `\xEF\xBB\xBF${STOCK}a\n`.replaceAll('\n', '\r\n'), 'a\r\n'],
  ['rules added after ours', `a\n${OURS}!archive\n`, 'a\n!archive\n'],
  ["a `*` of the administrator's own", '*\n!keep\n', '*\n!keep\n'],
])('a file with %s keeps its rules and ends in /*', (_, existing, kept) => {
  expect(withFinalRule(existing)).toBe(kept + OURS)
  expect(OURS).toMatch(/\n\/\*\n$/)
})

test('a second pass changes nothing', () => {
  const files = fc
    .array(fc.constantFrom('a', '*', '/*', '\n', '\r\n', STOCK, OURS))
    .map((pieces) => withFinalRule(pieces.join('')))
  fc.assert(
    fc.property(files, (file) => withFinalRule(file) === file),
    { seed: 1 },
  )
})

test('bytes that are not UTF-8, the mode and a symbolic link all survive', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'ignore-'))
  onTestFinished(() => rm(folder, { recursive: true }))
  await writeFile(join(folder, 'rules'), 'caf\xE9\n', { encoding: 'latin1', mode: 0o640 })
  await symlink('rules', join(folder, '.ignore'))
  await ensureIgnoreFile(folder)
  expect(await readFile(join(folder, 'rules'), 'latin1')).toBe(`caf\xE9\n${OURS}`)
  expect((await stat(join(folder, 'rules'))).mode & 0o777).toBe(0o640)
  expect((await lstat(join(folder, '.ignore'))).isSymbolicLink()).toBe(true)
})
