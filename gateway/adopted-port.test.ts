import { expect, test } from 'vitest'
import { basicAuthorization } from '../lib/credentials.ts'
import { startFakeSite } from '../tests/support/fake-site.ts'
import { openSocket, send } from '../tests/support/http.ts'

const headersFor = (password, host = 'a-agent-gateway.ns.svc:4096') => ({
  host,
  ...(password && { authorization: basicAuthorization(password) }),
})

test('health is green for anyone, on any host, with no agent', async () => {
  const { adoptedPort } = await startFakeSite({ agent: undefined, state: 'Waiting' })
  expect((await send(adoptedPort, '/global/health', { headers: { host: 'unknown' } })).json()).toMatchObject({
    healthy: true,
  })
  expect((await send(adoptedPort, '/session', { headers: { host: 'unknown' } })).status).toBe(401)
})

test.each([
  ['secret', 'a-agent-gateway.ns.svc:4096', 200],
  ['secret', 'A-Agent-Gateway.ns.svc.cluster.local.', 200],
  ['secret', 'a-agent-gateway:4096', 200],
  ['wrong', 'a-agent-gateway.ns.svc', 401],
  [undefined, 'a-agent-gateway.ns.svc', 401],
  ['secret', 'a-agent-gateway.other.svc', 503],
  ['secret', 'b-agent-gateway.ns.svc', 503],
])('password %s on host %s gets %i', async (password, host, status) => {
  const { adoptedPort, pod } = await startFakeSite()
  expect((await send(adoptedPort, '/session', { headers: headersFor(password, host) })).status).toBe(status)
  expect(pod.requests.map(({ headers }) => headers.authorization)).toEqual(status === 200 ? ['Basic ours'] : [])
})

test('a copied collection with the same password is told apart by its namespace, and never guessed at', async () => {
  const { adoptedPort, directory, pod } = await startFakeSite()
  const [original] = directory.collections.get('a-agent-gateway')
  directory.collections.set(original.service, [
    original,
    { ...original, uid: 'copy', namespace: 'staging', agent: undefined, state: 'Waiting' },
  ])
  const status = async (host) => (await send(adoptedPort, '/session', { headers: headersFor('secret', host) })).status
  expect([await status('a-agent-gateway.staging.svc'), await status('a-agent-gateway')]).toEqual([503, 401])
  expect(pod.requests).toEqual([])
})

test("the UI is the gateway's unedited copy, and a pod's page is still not served", async () => {
  const { adoptedPort, pod } = await startFakeSite()
  const headers = headersFor('secret')
  expect((await send(adoptedPort, '/server/a/session/ses_1', { headers })).text).toBe('unedited app')
  pod.handler = (_, response) =>
    response.writeHead(200, { 'content-type': 'text/html', 'set-cookie': 'a=b' }).end('<script>')
  expect((await send(adoptedPort, '/session/x', { headers })).status).toBe(404)
  expect((await openSocket(adoptedPort, '/pty/1/connect', headersFor('wrong'))).refused).toBe(401)
})
