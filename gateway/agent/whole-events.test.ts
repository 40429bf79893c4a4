import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { WholeEvents } from './whole-events.ts'

test('however a stream is cut into chunks, exactly its complete events have been passed on', () => {
  const chunks = fc.array(fc.string({ unit: fc.constantFrom('a', 'é', '\n'), minLength: 1, maxLength: 6 }))
  fc.assert(
    fc.property(chunks, (pieces) => {
      const whole = new WholeEvents()
      const passed = pieces.map((piece) => whole.add(Buffer.from(piece))?.toString() ?? '').join('')
      const all = pieces.join('')
      expect(all.startsWith(passed)).toBe(true)
      expect(passed === '' || passed.endsWith('\n\n')).toBe(true)
      expect(whole.heldBytes).toBe(Buffer.byteLength(all.slice(passed.length)))
      expect(all.slice(passed.length)).not.toContain('\n\n')
    }),
    { seed: 1, numRuns: 500 },
  )
})
