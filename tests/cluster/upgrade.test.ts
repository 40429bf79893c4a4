// Behind a real Traefik that ends TLS, with the example's Ingress in the collection's namespace.
import { readFileSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import { installOperator, RELEASE } from '../../testbed/operator.ts'
import { selfSigned } from '../support/certificate.ts'
import { begin } from '../support/http.ts'
import { extension, keysOf, promptsIn, tasksIn } from '../support/tasks.ts'
import { visitor } from '../support/visitor.ts'
import { annex, bed, kubectl, library, read } from './bed.ts'
import { PASSWORD } from './collections.ts'
import { runTraefik } from './neighbours.ts'

const port = bed.ports.traefik
let user, stopTraefik

beforeAll(async () => {
  const [key, certificate] = (await selfSigned('annex.test')).split(/(?=-----BEGIN CERT)/)
  await kubectl.apply('annex', {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'kubernetes.io/tls',
    metadata: { name: 'annex-tls' },
    stringData: { 'tls.key': key, 'tls.crt': certificate },
  })
  const ingress = readFileSync('examples/ingress.yaml', 'utf8')
    .replaceAll('archive.example.org', 'annex.test')
    .replaceAll('library', 'annex')
  await kubectl.run(['apply', '--namespace=annex', '--filename=-'], ingress)
  stopTraefik = await runTraefik(kubectl)
  user = await vi.waitFor(() => visitor(annex.origin, { port }).logIn(PASSWORD), { timeout: 30_000, interval: 500 })
})
afterAll(() => stopTraefik?.())

test("the page, chat and terminal work under the Ingress's certificate", async () => {
  const { outgoing, response } = begin(port, '/admin/agent/', { tls: true, headers: user.headers() })
  outgoing.end()
  const page = await response
  expect([page.statusCode, page.socket.getPeerCertificate().subject.CN]).toEqual([200, 'annex.test'])
  page.destroy()
  expect(await user.ask('run echo chat-$((1+1))')).toContain('chat-2')
  const { socket, messages } = await user.terminal()
  socket.send('echo terminal-$((1+1))\r')
  await expect.poll(() => messages.join('')).toContain('terminal-2')
  socket.send('exit\r')
})

test('`helm test` passes', async () => {
  expect(await kubectl.helm(['test', RELEASE, '--namespace', RELEASE])).toMatch(/Phase: +Succeeded/)
})

test('a rolling upgrade under load fails no request and loses no task, and streams reconnect', async () => {
  const keys = await keysOf(annex)
  const client = extension(annex.origin, keys.admin, keys.snapshot, { port })
  const pod = (await read('annex', 'pod', 'annex-agent')).metadata.uid
  const [statuses, sessions, streams] = [new Set(), [], []]
  let running = true
  const repeat = async (pauseMs, step) => {
    while (running)
      await step().then(
        () => setTimeout(pauseMs),
        (error) => statuses.add(error.message),
      )
  }
  const load = [
    ...[1, 2, 3].map(() => repeat(20, async () => statuses.add((await user.api('/session/status')).status))),
    repeat(1500, async () => {
      const reply = await client.submit('count 20')
      statuses.add(reply.status)
      sessions.push(reply.json().session_id)
    }),
    repeat(250, async () => streams.at(-1)?.closed === false || streams.push(await user.events('/global/event'))),
  ]
  onTestFinished(() => {
    running = false
    streams.at(-1).close()
  })
  // The agents' pods change too. This one is never idle, so it goes at its deadline.
  const tasks = tasksIn(kubectl, 'annex')
  await tasks.change('agentruntime', 'annex', { restartDeadline: '5s' })
  const changed = { podAnnotations: { upgraded: String(Date.now()) } }
  await installOperator(kubectl, {
    gateway: changed,
    controller: changed,
    runtimeResources: { requests: { cpu: `${51 + (Date.now() % 40)}m` } },
  })
  await expect
    .poll(async () => (await read('annex', 'pods', '-l', 'agent.archivebox.io/agent')).items[0]?.metadata.uid ?? pod, {
      timeout: 90_000,
      interval: 1000,
    })
    .not.toBe(pod)
  await Promise.all([annex.agentReady(), library.agentReady()])
  running = false
  await Promise.all(load)

  expect([...statuses].sort()).toEqual([200, 201])
  expect(streams.length).toBeGreaterThan(1)
  await expect.poll(() => streams.at(-1).events.length).toBeGreaterThan(0)
  const phases = async () =>
    (await tasks.all()).filter(({ status }) => sessions.includes(status?.sessionId)).map(({ status }) => status.phase)
  await expect.poll(phases, { timeout: 90_000, interval: 1000 }).toEqual(sessions.map(() => 'Succeeded'))
  for (const session of sessions)
    expect((await promptsIn(user, session)).filter((text) => text.includes('count 20'))).toHaveLength(1)
})
