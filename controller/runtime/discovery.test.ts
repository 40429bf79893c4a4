import { expect, test } from 'vitest'
import { chooseContainer, choosePod } from './archivebox-pod.ts'
import { discoverBaseUrl, discoverCollection } from './discovery.ts'

const runtimeWith = (archivebox = {}) => ({
  spec: { archivebox: { service: 'library', nestedMounts: true, ...archivebox } },
})
const claim = (claimName) => ({ persistentVolumeClaim: { claimName } })
const volumes = [
  { name: 'data', ...claim('data') },
  { name: 'bulk', nfs: { server: 'nas', path: '/bulk' } },
  { name: 'scratch', emptyDir: {} },
  { name: 'keys', secret: { secretName: 'keys' } },
]

function archivebox({ env = {}, mounts = [{ name: 'data', mountPath: '/data' }], securityContext, pod } = {}) {
  const variables = Object.entries(env).map(([name, value]) =>
    typeof value === 'string' ? { name, value } : { name, valueFrom: value },
  )
  const container = { name: 'archivebox', env: variables, volumeMounts: mounts, securityContext }
  return { container, pod: { metadata: { name: 'library-0' }, spec: { nodeName: 'a', volumes, ...pod } } }
}
const discover = (found, stated) => discoverCollection(runtimeWith(stated), archivebox(found))

test('a collection inside a larger mount gets its own folder and nothing around it', () => {
  const mounts = [
    { name: 'bulk', mountPath: '/' },
    { name: 'data', mountPath: '/srv/', subPath: 'apps' },
  ]
  expect(discover({ env: { DATA_DIR: ' /srv/archive/ ' }, mounts }).root).toEqual({
    source: claim('data'),
    mountPath: '/srv/archive',
    subPath: 'apps/archive',
  })
})

test('persistent mounts below the collection come along; scratch space, Secrets and neighbours do not', () => {
  const mounts = [
    { name: 'data', mountPath: '/data' },
    { name: 'bulk', mountPath: '/data/archive', readOnly: true },
    { name: 'scratch', mountPath: '/data/tmp' },
    { name: 'keys', mountPath: '/data/keys' },
    { name: 'bulk', mountPath: '/database' },
  ]
  expect(discover({ mounts }).nested).toEqual([
    { source: { nfs: volumes[1].nfs }, mountPath: '/data/archive', readOnly: true },
  ])
  expect(discover({ mounts }, { nestedMounts: false }).nested).toEqual([])
})

test('a subPathExpr is expanded where the pod spec allows, and asks for an override where not', () => {
  const mounts = [{ name: 'data', mountPath: '/data', subPathExpr: 'c/$(WHO)' }]
  const env = { POD: { fieldRef: { fieldPath: 'metadata.name' } }, WHO: '$(POD)-x' }
  expect(discover({ mounts, env }).root.subPath).toBe('c/library-0-x')
  const hidden = { mounts, env: { WHO: { secretKeyRef: {} } } }
  expect(() => discover(hidden)).toThrow('spec.archivebox.subPath')
  expect(discover(hidden, { subPath: 'c/me/' }).root.subPath).toBe('c/me')
})

test('a collection that is not on a shared volume is refused, unless the spec names the claim', () => {
  const found = { mounts: [{ name: 'scratch', mountPath: '/data' }] }
  expect(() => discover(found)).toThrow('no persistent volume at /data')
  expect(discover(found, { claimName: 'mine' }).root.source).toEqual(claim('mine'))
})

test.each([
  ['nothing', {}, {}, [911, 911]],
  ['PUID and PGID', { env: { PUID: '1000', PGID: ' 100 ' } }, {}, [1000, 100]],
  ['root with PUID', { env: { PUID: '1000' }, securityContext: { runAsUser: 0, runAsGroup: 0 } }, {}, [1000, 911]],
  ['PUID 0', { env: { PUID: '0' } }, {}, [911, 911]],
  [
    'the container over the pod',
    { securityContext: { runAsUser: 5 }, pod: { securityContext: { runAsUser: 6, runAsGroup: 0 } } },
    {},
    [5, 0],
  ],
  ['the spec over all', { securityContext: { runAsUser: 5 } }, { runAsUser: 7, runAsGroup: 8 }, [7, 8]],
])('the user comes from %s', (_, found, stated, expected) => {
  const { runAsUser, runAsGroup } = discover(found, stated).identity
  expect([runAsUser, runAsGroup]).toEqual(expected)
})

test.each([' HTTPS://Archive.Example.org:443/ ', 'https://*.archive.example.org', 'https://$(HOST)/ignored'])(
  'BASE_URL "%s" is read as ArchiveBox reads it',
  (value) => {
    expect(discoverBaseUrl(archivebox({ env: { HOST: 'archive.example.org', BASE_URL: value } }))).toBe(
      'https://archive.example.org',
    )
  },
)

test("ArchiveBox's container is told from a proxy that owns the port and from a search sidecar", () => {
  const containers = [
    { name: 'proxy', image: 'oauth2-proxy', ports: [{ containerPort: 4180 }] },
    { name: 'search', image: 'archivebox/sonic' },
    { name: 'app', image: 'mirror.example.org:5000/archivebox/archivebox@sha256:0' },
  ]
  const choose = (list, stated) =>
    chooseContainer(runtimeWith(stated), { metadata: {}, spec: { containers: list } }, { targetPort: 4180 }).name
  expect(choose(containers)).toBe('app')
  expect(choose(containers, { container: 'search' })).toBe('search')
  expect(() => choose([{ name: 'a' }, { name: 'b' }])).toThrow('spec.archivebox.container')
})

test('of several pods, the agent stays beside a ready one that is not leaving', () => {
  const pod = (name, nodeName, ready, metadata) => ({
    metadata: { name, ...metadata },
    spec: { nodeName },
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: ready }] },
  })
  const pods = [
    pod('a', 'x', 'True', { deletionTimestamp: 'now' }),
    pod('b', 'x', 'False'),
    pod('c', 'y', 'True'),
    pod('d', 'z', 'True'),
  ]
  const choose = (node, stated) => choosePod(runtimeWith(stated), pods, node).metadata.name
  expect([choose('x'), choose('z'), choose('z', { nodeName: 'x' })]).toEqual(['c', 'd', 'b'])
})
