import { expect, test, vi } from 'vitest'
import { applyEdits, ENTRY_EDITS } from './edits.ts'

const edit = { purpose: 'test', find: /a/g, replace: 'b' }

test.each(['', 'aa'])('an edit that does not match exactly once in "%s" fails the build', (script) => {
  expect(() => applyEdits(script, [edit], vi.fn())).toThrow('instead of 1')
})

test('only the login order may miss, with a warning', () => {
  const warn = vi.fn()
  const cosmetic = ENTRY_EDITS.filter(({ cosmetic }) => cosmetic)
  expect(applyEdits('a', [...cosmetic, edit], warn)).toBe('b')
  expect(warn.mock.calls).toEqual([[expect.stringContaining('headless logins')]])
})
