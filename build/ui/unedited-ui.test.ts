import { runInNewContext } from 'node:vm'
import { expect, test } from 'vitest'
import { withShortWords } from './unedited-ui.ts'

const word = 'aB9'.repeat(1000)

test('a long string keeps its value and loses its long words', () => {
  const script = withShortWords(`"\\n${word}"`)
  expect(runInNewContext(script)).toBe(`\n${word}`)
  expect(script).not.toMatch(/\w{60}/)
})

test('a long word anywhere else fails the build', () => {
  expect(() => withShortWords(`String.raw\`${word}\``)).toThrow('not in a string')
})
