import { setTimeout } from 'node:timers/promises'
import { WITH_DIRECT } from './sides.ts'
import { timed } from './timing.ts'

const MB = 1_000_000
const rate = (megabytes, milliseconds) => megabytes / (milliseconds / 1000)

/** To a route that reads its whole body and keeps nothing. */
function upload({ user }, megabytes) {
  const body = `{"service":"bench","level":"debug","message":""${' '.repeat(megabytes * MB)}}`
  return timed(() => user.api('/log', { body, headers: { 'content-type': 'application/json' } })).then((time) =>
    rate(megabytes, time),
  )
}

async function fillSession(side) {
  side.session = await side.user.newSession()
  const json = { noReply: true, parts: [{ type: 'text', text: 'High water is at 06:42 and 19:05. '.repeat(10) }] }
  let left = 10_000
  await Promise.all(
    Array.from({ length: 4 }, async () => {
      while (left-- > 0) await timed(() => side.user.api(`/session/${side.session}/message`, { json }))
    }),
  )
}

async function terminalOutput({ user }) {
  const { socket } = await user.terminal()
  await setTimeout(1000)
  const began = performance.now()
  socket.removeAllListeners('message').send(`yes ${'x'.repeat(99)} | head -c ${20 * MB}; echo end-$((1+1))\r`)
  await new Promise((resolve) => socket.on('message', (data) => data.includes('end-2') && resolve()))
  socket.send('exit\r')
  return rate(20, performance.now() - began)
}

export const LARGE_MEASURES = [
  {
    name: '100 MB down',
    unit: 'MB/s',
    ...WITH_DIRECT,
    before: (side) =>
      side.locate?.() ?? side.collection.exec('sh', '-c', `head -c ${100 * MB} /dev/urandom >/data/opencode/large.bin`),
    measure: async ({ user }) => rate(100, await timed(() => user.api('/api/fs/read/opencode/large.bin'))),
  },
  { name: '20 MB up', unit: 'MB/s', ...WITH_DIRECT, measure: (side) => upload(side, 20) },
  {
    name: '100 MB up, which stock refuses',
    unit: 'MB/s',
    ...WITH_DIRECT,
    on: ['ours', 'direct'],
    measure: (side) => upload(side, 100),
  },
  { name: 'Terminal at full output', unit: 'MB/s', ...WITH_DIRECT, measure: terminalOutput },
  {
    name: 'All of a session of 10,000 messages',
    unit: 'ms',
    before: fillSession,
    measure: ({ user, session }) => timed(() => user.api(`/session/${session}/message`)),
  },
]
