import { unescape } from 'node:querystring'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { MOUNT, TASKS_API } from '../lib/routes.ts'
import { ADMIN, answerAsArchiveBox, HOST, startFakeSite } from '../tests/support/fake-site.ts'
import { begin, openSocket, send } from '../tests/support/http.ts'

const roots = fc.constantFrom(
  '',
  '/admin/agent',
  '/admin/agent/opencode',
  '/admin/%61gent/opencode',
  '/admin%2Fagent',
  '/api/v1/agent',
  '//admin/agent',
)
const segments = fc.constantFrom(
  '',
  '.',
  '..',
  '%2e%2E',
  '%2F',
  '%',
  '%00',
  '\\',
  'opencode',
  'OPENCODE',
  'session',
  'status',
  'static',
  'event',
  '?a',
)
const paths = fc.tuple(roots, fc.array(segments, { maxLength: 5 })).map(([root, rest]) => `${root}/${rest.join('/')}`)
const methods = fc.constantFrom('GET', 'POST', 'DELETE', 'OPTIONS')

test('no path takes an anonymous caller to the agent, or to the stock plugin behind the front door', async () => {
  const { port, pod, archivebox } = await startFakeSite({ frontDoor: true })
  const property = fc.asyncProperty(paths, methods, async (path, method) => {
    const { status } = await send(port, path, { method, headers: { host: HOST, origin: ADMIN.origin } })
    expect([302, 400, 404]).toContain(status)
  })
  await fc.assert(property, { seed: 1, numRuns: 400 })
  expect(pod.requests).toEqual([])
  const passed = archivebox.requests.filter(({ method }) => method !== 'HEAD').map(({ url }) => unescape(url))
  expect(passed.length).toBeGreaterThan(0)
  expect(passed.filter((url) => /^\/(admin|api\/v1)\/agent(\/|\?|$)/.test(url))).toEqual([])
})

/** Two collections behind one gateway, by hostname. Each ArchiveBox knows one session, which is named after its host. */
async function startNeighbours() {
  const sites = { [HOST]: await startFakeSite({ frontDoor: true }), 'other.test': await startFakeSite() }
  const { directory, port } = sites[HOST]
  const other = { ...sites['other.test'].directory.sites.get(HOST), uid: 'b', service: 'b', hostname: 'other.test' }
  directory.sites.set(other.hostname, other)
  directory.collections.set(other.service, [other])
  for (const [name, { archivebox }] of Object.entries(sites)) {
    archivebox.handler = ({ headers }, response) =>
      answerAsArchiveBox({ headers: headers.cookie === `archivebox_sessionid_1=${name}` ? ADMIN : {} }, response)
  }
  return { sites, port }
}

test.each([1, 2, 3])(
  'whatever the Host, path and forwarded headers, only its own superuser reaches an agent (seed %i)',
  async (seed) => {
    const { sites, port } = await startNeighbours()
    const names = fc.constantFrom(HOST, 'other.test')
    const hosts = fc.tuple(
      fc.constantFrom('', '', '', 'admin.', 'admin.', 'web.', 'x', '.', 'other.test.', 'archive.test@'),
      fc.mixedCase(names),
      fc.constantFrom('', '', '', '.', ':443', '.:8443', ':', '..', '.other.test', ',other.test'),
    )
    const forwarded = fc.dictionary(
      fc.constantFrom(
        'x-forwarded-host',
        'x-original-host',
        'x-forwarded-server',
        'forwarded',
        'x-original-url',
        'remote-user',
      ),
      fc.oneof(
        names,
        names.map((name) => `host=${name}`),
      ),
    )
    const targets = fc.oneof(
      { arbitrary: fc.constant(`${MOUNT}/session`), weight: 3 },
      fc.array(segments, { maxLength: 3 }).map((rest) => `${MOUNT}/session/${rest.join('/')}`),
      names.map((name) => `http://${name}${MOUNT}/session`),
      paths,
    )
    const served = new Set()
    const property = fc.asyncProperty(hosts, names, forwarded, targets, async (parts, login, more, target) => {
      const host = parts.join('')
      const headers = { ...more, host, origin: `https://${host}`, cookie: `archivebox_sessionid_1=${login}` }
      await send(port, target, { method: 'POST', headers })
      const hostname = URL.parse(`http://${host}`)?.hostname.replace(/\.$/, '')
      for (const [name, { pod, archivebox }] of Object.entries(sites)) {
        if (archivebox.requests.splice(0).length > 0) expect(`.${hostname}`.endsWith(`.${name}`)).toBe(true)
        for (const request of pod.requests.splice(0)) {
          served.add(name)
          expect([login, hostname.replace(/^admin\./, ''), request.headers.cookie]).toEqual([name, name, undefined])
          expect(MOUNT + request.url).toBe(target)
        }
      }
    })
    await fc.assert(property, { seed, numRuns: 200 })
    expect(served.size).toBe(2)
  },
)

test("no path opens a WebSocket for an anonymous caller, or for another collection's superuser", async () => {
  const { sites, port } = await startNeighbours()
  const cookies = fc.constantFrom('', 'archivebox_sessionid_1=other.test')
  const property = fc.asyncProperty(paths, cookies, async (path, cookie) => {
    expect([400, 403]).toContain((await openSocket(port, path, { ...ADMIN, cookie })).refused)
  })
  await fc.assert(property, { seed: 1, numRuns: 200 })
  expect(Object.values(sites).flatMap(({ supervisor }) => supervisor.requests)).toEqual([])
})

test.each([
  [`${TASKS_API}/`, 401],
  [`${TASKS_API}/a/b`, 404],
  [`${MOUNT}/session`, 302],
  ['/admin/agent/browser/select', 302],
])("a stranger's POST to %s is answered before its body has come", async (path, status) => {
  const { port } = await startFakeSite()
  const { outgoing, response } = begin(port, path, { method: 'POST', headers: { host: HOST, 'content-length': 1e6 } })
  outgoing.write('{')
  expect((await response).statusCode).toBe(status)
  outgoing.destroy()
})

test('headers over the limit are refused before ArchiveBox is asked', async () => {
  const { call, archivebox } = await startFakeSite()
  expect((await call('/session', { headers: { cookie: ADMIN.cookie + 'x'.repeat(17_000) } })).status).toBe(431)
  expect(archivebox.requests).toEqual([])
})

test.each([
  ['ARCHIVE.test:443', 200],
  ['archive.test.', 200],
  ['admin.archive.test', 200],
  ['xarchive.test', 404],
  ['archive.test.other.test', 404],
  ['test', 404],
  ['archive.test@other.test', 400],
  ['archive.test:port', 400],
])('Host %s gets %i, whatever X-Forwarded-Host says', async (host, status) => {
  const { call } = await startFakeSite()
  expect((await call('/session', { headers: { host, 'x-forwarded-host': HOST } })).status).toBe(status)
})

test.each([
  ['/admin/agent', 200],
  ['/admin/agent/?session=ses_0aZ', 200],
  ['/admin/agent/?session=', 200],
  ['/admin/agent/?session=%3Cscript%3E', 400],
  ['/admin/agent/?session=ses_1/../x', 400],
  ['/admin/agent/other', 404],
])('the page at %s gets %i, with no agent running', async (path, status) => {
  const { port } = await startFakeSite({ agent: undefined, state: 'Waiting' })
  expect((await send(port, path, { headers: ADMIN })).status).toBe(status)
})
