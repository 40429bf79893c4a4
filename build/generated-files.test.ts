import { readFile } from 'node:fs/promises'
import { expect, test } from 'vitest'
import { generatedFiles } from './generated-files.ts'

test('the CRDs and field tables match the schemas (if not: npm run generate)', async () => {
  const files = await generatedFiles()
  expect(files.get('docs/agentruntime.md')).toContain('`spec.archivebox.service`')
  for (const [path, content] of files) expect(await readFile(path, 'utf8'), path).toBe(content)
})
