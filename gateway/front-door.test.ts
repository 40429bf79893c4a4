import { BlockList } from 'node:net'
import { expect, test } from 'vitest'
import { ADMIN, HOST, startFakeSite } from '../tests/support/fake-site.ts'
import { send } from '../tests/support/http.ts'

test('without frontDoor, other paths are not served', async () => {
  const { port, archivebox } = await startFakeSite()
  expect((await send(port, '/admin/login/', { headers: ADMIN })).status).toBe(404)
  expect(archivebox.requests).toEqual([])
})

test.each(['/100%.html', '//a/../b', '/assets/a.js', '/admin/agents', '/x?%zz'])(
  '%s reaches ArchiveBox as written',
  async (path) => {
    const { port, archivebox } = await startFakeSite({ frontDoor: true })
    archivebox.handler = (_, response) =>
      response.writeHead(307, { location: '//a', 'set-cookie': ['a=1', 'b=2'] }).end()
    const { status, headers } = await send(port, path, { headers: { host: `snap-1.${HOST}` } })
    expect([status, headers.location, headers['set-cookie']]).toEqual([307, '//a', ['a=1', 'b=2']])
    expect(archivebox.requests).toMatchObject([{ url: path, headers: { host: `snap-1.${HOST}` } }])
  },
)

test.each([undefined, { header: 'x-user', trusted: new BlockList() }])(
  'a client cannot name itself to ArchiveBox under any header',
  async (proxyLogin) => {
    const { port, archivebox } = await startFakeSite({ frontDoor: true, proxyLogin })
    const names = [
      'remote-user',
      'remote_user',
      'x-user',
      'x-forwarded-user',
      'x-authentik-username',
      'x-forwarded-proto',
    ]
    await send(port, '/admin/', {
      headers: { host: HOST, ...Object.fromEntries(names.map((name) => [name, 'admin'])) },
    })
    expect(Object.values(archivebox.requests[0].headers)).not.toContain('admin')
  },
)

test("the agent's failure leaves ArchiveBox's pages alone, and ArchiveBox's is a 502", async () => {
  const { port, archivebox, call } = await startFakeSite({ frontDoor: true, agent: undefined, state: 'Waiting' })
  expect((await call('/session')).status).toBe(503)
  expect((await send(port, '/admin/', { headers: ADMIN })).status).toBe(200)
  archivebox.handler = (request) => request.socket.destroy()
  expect((await send(port, '/admin/', { headers: ADMIN })).status).toBe(502)
})
