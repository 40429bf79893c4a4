import { once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { WebSocketServer } from 'ws'
import { MOUNT } from '../../lib/routes.ts'
import { ADMIN, startFakeSite } from '../../tests/support/fake-site.ts'
import { openSocket } from '../../tests/support/http.ts'

const PATH = `${MOUNT}/pty/1/connect?cursor=3`

async function connect(protocols) {
  const site = await startFakeSite()
  const server = new WebSocketServer({ server: site.pod.server, handleProtocols: (offered) => [...offered].at(-1) })
  const accepted = once(server, 'connection')
  server.on('connection', (socket) => socket.send('greeting'))
  const client = await openSocket(site.port, PATH, ADMIN, { protocols })
  const [agent, request] = await accepted
  onTestFinished(() => [client.socket, agent].forEach((socket) => socket.terminate()))
  return { site, client, agent, request }
}

test("frames keep their types, and the query and the agent's subprotocol come through", async () => {
  const { client, agent, request } = await connect(['first', 'second'])
  expect(client.socket.protocol).toBe('second')
  expect(request.url).toBe('/pty/1/connect?cursor=3')
  expect([request.headers.origin, request.headers.cookie]).toEqual([undefined, undefined])
  agent.on('message', (data, binary) => agent.send(data, { binary }))
  client.socket.send('text ✓')
  client.socket.send(Buffer.from([0, 255]))
  await expect.poll(() => client.messages).toEqual(['greeting', 'text ✓', Buffer.from([0, 255])])
})

test.each([
  [(agent) => agent.close(4001, 'bye'), { code: 4001, reason: 'bye' }],
  [(agent) => agent.close(), { code: 1005, reason: '' }],
  [(agent) => agent.terminate(), { code: 1011, reason: '' }],
])("the agent's way of closing reaches the client (%#)", async (close, expected) => {
  const { client, agent } = await connect()
  close(agent)
  expect(await client.closed).toEqual(expected)
})

test("the client's close code reaches the agent", async () => {
  const { client, agent } = await connect()
  client.socket.close(4002, 'done')
  expect((await once(agent, 'close')).map(String)).toEqual(['4002', 'done'])
})

test('a message over the limit closes the socket', async () => {
  const { client } = await connect()
  client.socket.send(Buffer.alloc(1024 * 1024 + 1))
  expect((await client.closed).code).toBe(1009)
})

test('the agent is held back by a client that does not read, and nothing is lost', async () => {
  const { client, agent } = await connect()
  client.socket.pause()
  for (let sent = 0; sent < 100; sent++) agent.send(Buffer.alloc(1 << 20))
  await setTimeout(1000)
  expect(agent.bufferedAmount).toBeGreaterThan(36 << 20)
  client.socket.resume()
  await expect.poll(() => client.messages.length).toBe(101)
})

test('with no agent, the socket closes as a failure', async () => {
  const { port } = await startFakeSite({ agent: undefined, state: 'Waiting' })
  expect((await (await openSocket(port, PATH, ADMIN)).closed).code).toBe(1011)
})

test('at shutdown the client is told to come back', async () => {
  const { site, client } = await connect()
  await site.gateway.close()
  expect((await client.closed).code).toBe(1012)
})
