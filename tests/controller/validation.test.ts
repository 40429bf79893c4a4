import { expect, test } from 'vitest'
import { API_VERSION } from '../../crds/names.ts'
import { kubectl } from './world.ts'

function tryOut(spec, name = 'library') {
  const runtime = { apiVersion: API_VERSION, kind: 'AgentRuntime', metadata: { name }, spec }
  return kubectl.run(['create', '--dry-run=server', '--output=json', '--filename=-'], JSON.stringify(runtime))
}
const at = (archivebox) => ({ archivebox: { service: 'library', ...archivebox } })
const secret = { secretKeyRef: { name: 'keys', key: 'key' } }

test.each([
  ['no Service', { archivebox: {} }, 'service: Required'],
  ['a misspelt field', { ...at(), frontdoor: true }, 'unknown field "spec.frontdoor"'],
  ['a URL without a scheme', at({ url: 'archive.example.org' }), 'with its scheme'],
  ['a URL with a path', at({ url: 'https://example.org/archive' }), 'no path'],
  ['a URL with a login', at({ url: 'https://me:secret@example.org' }), 'BASE_URL'],
  ['root as the user', at({ runAsUser: 0 }), 'runAsUser'],
  ['a relative dataDir', at({ dataDir: 'data' }), 'absolute path'],
  ['a subPath that climbs', at({ subPath: 'a/../../b' }), 'without ".."'],
  ['a proxy that is no address', at({ reverseProxy: { trustedProxies: ['proxy.local'] } }), 'IP address or a CIDR'],
  ['reverse-proxy login with no proxy', at({ reverseProxy: { trustedProxies: [] } }), 'at least 1'],
  ['a variable with two sources', { ...at(), env: [{ name: 'A', value: 'a', valueFrom: secret }] }, 'not both'],
  ['a variable named twice', { ...at(), env: [{ name: 'A' }, { name: 'A' }] }, 'Duplicate'],
  [
    "one of the runtime's own variables",
    { ...at(), env: [{ name: 'OPENCODE_CONFIG_CONTENT', value: '{}' }] },
    'set by the runtime',
  ],
  ['an empty envFrom entry', { ...at(), envFrom: [{}] }, 'one of secretRef'],
  ['checkpoints', { ...at(), opencode: { config: { snapshot: true } } }, 'stay off'],
  ['sharing without opting in', { ...at(), opencode: { config: { share: 'auto' } } }, 'allowSharing'],
  ['a quantity that is none', { ...at(), resources: { limits: { memory: '2 GB' } } }, 'memory'],
  [
    'a request above its limit',
    { ...at(), resources: { requests: { cpu: 2 }, limits: { cpu: '500m' } } },
    'above its limit',
  ],
])('the API server refuses %s', async (_, spec, complaint) => {
  await expect(tryOut(spec)).rejects.toThrow(complaint)
})

test.each(['a'.repeat(50), 'my.library', '1st'])(
  'the API server refuses the name %s, which no Service could have',
  async (name) => {
    await expect(tryOut(at(), name)).rejects.toThrow('at most 49 characters')
  },
)

test.each([
  'https://archive.example.org',
  ' HTTPS://Archive.Example.org:8443/ ',
  'https://*.example.org',
  'http://[::1]:5797',
])('the API server takes the URL "%s"', async (url) => {
  expect(JSON.parse(await tryOut(at({ url }), 'a'.repeat(49))).spec.archivebox.url).toBe(url)
})

test("OpenCode's configuration is stored whole, and the safe defaults are filled in", async () => {
  const config = {
    model: 'a/b',
    provider: { a: { options: { depth: [1, { x: null }] } } },
    plugin: ['p', ['q', { on: true }]],
  }
  const { spec } = JSON.parse(await tryOut({ ...at(), opencode: { config } }))
  expect(spec).toMatchObject({
    frontDoor: false,
    opencode: { config, allowKeylessProvider: false, allowSharing: false },
  })
})
