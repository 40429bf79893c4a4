// A gateway between a fake ArchiveBox and a fake agent pod, for what the real ones cannot be made to do.
import { mkdtemp, rm } from 'node:fs/promises'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Agent } from 'undici'
import { onTestFinished } from 'vitest'
import { writeStaticFiles } from '../../build/static-files.ts'
import { createGateway } from '../../gateway/gateway.ts'
import { StaticFiles, UNEDITED_UI } from '../../gateway/static-files.ts'
import { createLog } from '../../lib/log.ts'
import { Metrics } from '../../lib/metrics.ts'
import { AGENT_PAGE, MOUNT } from '../../lib/routes.ts'
import { listen, send } from './http.ts'

export const HOST = 'archive.test'
export const ADMIN = { host: HOST, cookie: 'archivebox_sessionid_1=admin', origin: `https://${HOST}` }
export const SCRIPT = 'console.log("ui");'.repeat(100)

export async function fakeServer(handler) {
  const fake = { requests: [], handler }
  fake.server = createServer((request, response) => {
    fake.requests.push(request)
    fake.handler(request, response)
  })
  fake.origin = `http://127.0.0.1:${await listen(fake.server)}`
  onTestFinished(() => fake.server.close().closeAllConnections())
  return fake
}

export function answerAsArchiveBox({ headers }, response) {
  const isAdmin = headers.cookie?.includes(ADMIN.cookie) || headers['x-user'] === 'admin'
  if (isAdmin) response.writeHead(200, { 'content-security-policy': "frame-ancestors 'none'" }).end()
  else response.writeHead(302, { location: `/admin/login/?next=${AGENT_PAGE}` }).end()
}

async function staticFiles() {
  const folder = await mkdtemp(join(tmpdir(), 'static-'))
  onTestFinished(() => rm(folder, { recursive: true }))
  const file = (path, text, type) => ({
    path,
    content: Buffer.from(text),
    headers: { 'content-type': type },
    compression: 'quick',
  })
  const sources = [
    file(AGENT_PAGE, 'page', 'text/html'),
    file(`${UNEDITED_UI}/index.html`, 'unedited app', 'text/html'),
    file(`${MOUNT}/index.html`, 'app', 'text/html'),
    file(`${MOUNT}/assets/a.js`, SCRIPT, 'text/javascript'),
  ]
  await writeStaticFiles(folder, sources, ['api', 'event', 'global', 'provider', 'pty', 'session'])
  return StaticFiles.open(folder)
}

export async function startFakeSite({ requestTimeoutMs = 10_000, ...changes } = {}) {
  const archivebox = await fakeServer(answerAsArchiveBox)
  const pod = await fakeServer((_, response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end('{}'),
  )
  const supervisor = await fakeServer((_, response) => response.writeHead(200, supervisor.says).end())
  supervisor.says = { 'x-agent-health': 'Ready', 'x-agent-pod': 'pod' }
  const agent = { uid: 'pod', openCode: pod.origin, supervisor: supervisor.origin, authorization: 'Basic ours' }
  const site = {
    name: 'ns/a',
    uid: 'a',
    namespace: 'ns',
    service: 'a-agent-gateway',
    acceptsPassword: (password) => password === 'secret',
    hostname: HOST,
    baseUrl: `https://${HOST}`,
    scheme: 'https',
    archivebox: archivebox.origin,
    dataDir: '/data',
    state: 'Running',
    agent,
  }

  const listeners = []
  const directory = { sites: new Map(), collections: new Map(), onChange: (listener) => listeners.push(listener) }
  function change(fields) {
    directory.sites.set(HOST, { ...site, ...fields })
    directory.collections.set(site.service, [{ ...site, ...fields }])
    for (const listener of listeners) listener()
  }
  change(changes)
  const options = {
    directory,
    files: await staticFiles(),
    network: new Agent(),
    tasks: { withSession: () => undefined },
    metrics: new Metrics(),
    log: createLog('gateway', 'silent'),
    requestTimeoutMs,
  }
  const gateway = await createGateway(options)
  const [port, adoptedPort] = await Promise.all([gateway.fronted, gateway.adopted].map(listen))
  onTestFinished(() => {
    void gateway.close()
    for (const server of [gateway.fronted, gateway.adopted]) server.closeAllConnections()
  })
  return {
    archivebox,
    pod,
    supervisor,
    gateway,
    directory,
    port,
    /** A request below the mount, from a logged-in superuser's page. */
    call: (path, options = {}) => send(port, MOUNT + path, { ...options, headers: { ...ADMIN, ...options.headers } }),
    change,
    adoptedPort,
  }
}
