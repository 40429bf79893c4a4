// Runs on the node, against one gateway replica: node crowd.ts idle|churn|silent COUNT ADDRESS HEADERS
import { once } from 'node:events'
import { connect } from 'node:net'

const [mode, count, host, headers] = process.argv.slice(2)
const { cookie, ...others } = JSON.parse(headers)
const lines = Object.entries(others)
  .map(([name, value]) => `${name}: ${value}\r\n`)
  .join('')
const MOUNT = '/admin/agent/opencode'

/** Its CSRF cookie makes each 400 of them a login of their own. */
function open(index, request, more = '\r\n') {
  const socket = connect(8080, host).on('error', () => {})
  socket.write(
    `${request} HTTP/1.1\r\n${lines}cookie: ${cookie}; archivebox_csrftoken_crowd=${process.pid}-${Math.floor(index / 400) % 25}\r\n${more}`,
  )
  return socket
}

const answered = (socket) =>
  once(socket, 'data').then(([data]) => data.includes(' 200 ') || Promise.reject(new Error(String(data))))
const soon = () => new Promise((resolve) => setTimeout(resolve, 10))

const BAD_CLIENTS = [
  (index) =>
    answered(
      open(index, `GET ${MOUNT}/global/event`).on('data', function () {
        this.resetAndDestroy()
      }),
    ),
  (index) =>
    answered(
      open(index, `GET ${MOUNT}/global/event`).on('data', function () {
        this.destroy()
      }),
    ),
  // Half a head, half a body, and a large reply that is never read.
  ...[
    (index) => open(index, `GET ${MOUNT}/session`, 'x-half'),
    (index) => open(index, `POST ${MOUNT}/log`, 'content-type: application/json\r\ncontent-length: 99999\r\n\r\n{'),
    (index) => open(index, `GET ${MOUNT}/api/fs/read/opencode/crowd.bin`),
  ].map((start) => async (index) => {
    const socket = start(index)
    await soon()
    socket.destroy()
  }),
]

/** Half a head, and then nothing until the gateway hangs up. */
const staySilent = (index) => once(open(index, `GET ${MOUNT}/session`, 'x-half').resume(), 'close')

let next = 0
await Promise.all(
  Array.from({ length: mode === 'silent' ? count : 16 }, async () => {
    for (let index; (index = next++) < count;) {
      if (mode === 'idle') await answered(open(index, `GET ${MOUNT}/global/event`))
      else if (mode === 'silent') await staySilent(index)
      else await BAD_CLIENTS[index % BAD_CLIENTS.length](index)
    }
  }),
)
console.log('done')
