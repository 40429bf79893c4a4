import { connect } from 'node:net'
import { setTimeout } from 'node:timers/promises'
import { kernelClock } from '../testbed/fixtures/scripted-model.ts'
import { quantile } from './timing.ts'

const TOKENS = 80

/** A bare socket. One process stands in for all clients, and parsing each one's HTTP would delay the next. */
function openStream({ user, port, mount }, arrivals) {
  return new Promise((resolve, reject) => {
    const buffer = Buffer.alloc(256 * 1024)
    const callback = (length) => {
      const text = buffer.toString('latin1', 0, length)
      arrivals.push({ at: kernelClock(), text })
      if (text.includes('server.connected')) resolve(socket)
    }
    const socket = connect({ ...port, onread: { buffer, callback } }).on('error', reject)
    const headers = Object.entries(user.headers()).map(([name, value]) => `${name}: ${value}\r\n`)
    socket.write(`GET ${mount}/global/event HTTP/1.1\r\n${headers.join('')}\r\n`)
  })
}

/** From the model's writing of a token to its arrival on each stream. */
export async function tokenDelay(side, count) {
  const arrivals = []
  const streams = []
  while (streams.length < count) streams.push(await openStream(side, arrivals))
  await side.user.ask(`clock ${TOKENS}`)
  await setTimeout(500)
  for (const stream of streams) stream.destroy()
  const delays = arrivals.flatMap(({ at, text }) =>
    [...text.matchAll(/"delta":"([\d.]+) "/g)].map(([, written]) => at - written),
  )
  if (delays.length !== count * TOKENS) throw new Error(`${delays.length} tokens arrived.`)
  return quantile(delays, 0.9)
}
