import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { taskSpec } from '../../crds/agent-task.ts'
import { submissionIn } from './submission.ts'

const ID = '0123456789abcdef0123456789abcdef'

test('any body gives either a task that the API server would store, or a 400 that says why', () => {
  const task = fc.oneof(
    fc.jsonValue(),
    fc.string({ unit: 'binary' }),
    fc.constantFrom('\ufeff', '\x85', '\ud800', '\0'),
  )
  const body = fc.oneof(fc.jsonValue(), fc.record({ task, snapshot_id: fc.oneof(fc.uuid(), fc.jsonValue()) }))
  const property = fc.property(body, (body) => {
    const result = submissionIn(body)
    if ('status' in result) expect([result.status, typeof JSON.parse(result.text).error]).toEqual([400, 'string'])
    else expect(taskSpec.parse({ runtime: 'a', ...result }).prompt.isWellFormed()).toBe(true)
  })
  fc.assert(property, { seed: 1, numRuns: 1000 })
})

test('the limit is 8,000 code points after trimming', () => {
  const of = (task) => submissionIn({ snapshot_id: ID, task })
  expect(of(`\x85 ${'🌊'.repeat(8000)}\r\n`)).toEqual({ snapshot: ID, prompt: '🌊'.repeat(8000) })
  expect(of('a'.repeat(8001)).status).toBe(400)
})
