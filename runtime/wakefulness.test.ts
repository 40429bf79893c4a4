import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { LEASE_MS } from '../lib/agent-protocol.ts'
import { Wakefulness } from './wakefulness.ts'

test('it never leaves while a lease that it granted runs, however old its view of the work', () => {
  const step = fc.record({ wait: fc.nat(4000), lease: fc.boolean(), age: fc.nat(3000) })
  const property = fc.property(fc.array(step, { minLength: 10 }), fc.boolean(), (steps, retiring) => {
    const agent = Object.assign(new Wakefulness(1000, 0), { retiring })
    let [now, promisedUntil] = [0, -1]
    for (const { wait, lease, age } of steps) {
      now += wait
      if (lease) {
        agent.lease('RecentUse', now)
        promisedUntil = now + LEASE_MS
      }
      if (agent.observe([], now - age)) return void expect(now).toBeGreaterThanOrEqual(promisedUntil)
    }
  })
  fc.assert(property, { seed: 1 })
})

test('the idle time counts from the end of the work, and a replacement waits only for the work', () => {
  const agent = new Wakefulness(60_000, 0)
  expect(agent.observe(['Session'], 100_000)).toBeUndefined()
  expect(agent.awakeFor(100_000)).toEqual(['Session'])
  expect(agent.observe([], 159_000)).toBeUndefined()
  agent.retiring = true
  expect(agent.observe(['Command'], 159_100)).toBeUndefined()
  expect(agent.observe([], 159_200)).toBe('retired')
})
