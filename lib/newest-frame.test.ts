import { expect, test } from 'vitest'
import { NewestFrame } from './newest-frame.ts'

test('a viewer that is slow gets the last navigation and the newest frame after it', () => {
  const sent = []
  let done
  const viewer = new NewestFrame((line, callback) => (sent.push(String(line)), (done = callback)))
  for (const frame of ['1', '2']) viewer.frame(Buffer.from(frame))
  viewer.notice('to a')
  viewer.frame(Buffer.from('3'))
  viewer.notice('to b')
  for (const frame of ['4', '5']) viewer.frame(Buffer.from(frame))
  for (let turn = 0; turn < 5; turn++) done()
  expect(sent).toEqual(['1', 'to b', '5'])
})
