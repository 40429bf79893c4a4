import { unescape } from 'node:querystring'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { ADMIN, HOST, startFakeSite } from '../tests/support/fake-site.ts'
import { send } from '../tests/support/http.ts'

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
