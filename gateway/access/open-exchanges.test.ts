import { expect, test } from 'vitest'
import { MAX_STREAMS, OpenExchanges } from './open-exchanges.ts'

test('at the limit for the replica even a new login is refused, until a stream closes', () => {
  const exchanges = new OpenExchanges()
  const open = (_, index) => exchanges.add({ kind: 'events', holder: `login ${index}` })
  const [close] = Array.from({ length: MAX_STREAMS.inAll }, open)
  expect(exchanges.isFull('newcomer')).toBe(true)
  close()
  expect(exchanges.isFull('newcomer')).toBe(false)
})
