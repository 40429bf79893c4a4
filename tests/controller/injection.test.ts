// The API server calls the real webhook, so a pod that is stored here has passed every check that admission has.
import { X509Certificate } from 'node:crypto'
import { connect } from 'node:tls'
import { once } from 'node:events'
import { expect, inject, test } from 'vitest'
import { certificateIn, issueCertificate, secretDataOf } from '../../controller/injection/certificate.ts'
import { BRIDGE_OMITTED_ANNOTATION, RUNTIME_LABEL } from '../../crds/names.ts'
import { Pods, Secrets, WebhookConfigurations } from '../../lib/kubernetes/resources.ts'
import { api, kubectl, newTenant, RELEASE, useController } from './world.ts'

useController()

const metadata = { labels: { [RUNTIME_LABEL]: 'library' } }

async function admit(options = {}, ...policies) {
  const tenant = await newTenant()
  for (const [kind, spec] of policies)
    await kubectl.apply(tenant.namespace, { apiVersion: 'v1', kind, metadata: { name: 'policy' }, spec })
  if (policies.some(([kind]) => kind === 'ResourceQuota')) {
    await kubectl.wait(tenant.namespace, 'resourcequota/policy', 'jsonpath={.status.used}')
  }
  const pod = await api.get(Pods, tenant.at(await tenant.addArchiveBoxPod({ metadata, running: false, ...options })))
  const named = (wanted) => pod.spec.containers.find(({ name }) => name === wanted)
  return {
    ...tenant,
    pod,
    archivebox: named('archivebox'),
    bridge: named('archivebox-agent-bridge'),
    omitted: pod.metadata.annotations?.[BRIDGE_OMITTED_ANNOTATION],
  }
}
const variables = ({ env = [] }) => Object.fromEntries(env.map(({ name, value }) => [name, value]))

test('the label adds the bridge, the shared TMP_DIR and the settings, under Pod Security restricted', async () => {
  const container = {
    env: [{ name: 'OPENCODE_PORT', value: '5000' }],
    envFrom: [{ secretRef: { name: 'database' } }],
    readinessProbe: { tcpSocket: { port: 1 } },
  }
  const { pod, archivebox, bridge, namespace } = await admit({ container })
  expect(pod.spec.containers).toEqual([archivebox, bridge])
  expect(pod.spec.shareProcessNamespace).toBe(true)
  expect(variables(archivebox)).toEqual({
    OPENCODE_ENABLED: 'true',
    OPENCODE_HOST: `library-agent-gateway.${namespace}.svc`,
    OPENCODE_PORT: '5000',
  })
  for (const field of ['image', 'env', 'envFrom', 'securityContext']) expect(bridge[field]).toEqual(archivebox[field])
  expect(archivebox.volumeMounts.map(({ mountPath }) => mountPath)).toEqual(['/data', '/tmp/archivebox'])
  expect(bridge.volumeMounts.slice(0, -1)).toEqual(archivebox.volumeMounts)
  expect([bridge.readinessProbe, pod.status.qosClass]).toEqual([undefined, 'BestEffort'])
  expect(pod.spec.volumes.find(({ configMap }) => configMap).configMap.optional).toBe(true)
})

test('a pod without the label is not touched', async () => {
  const { pod, archivebox } = await admit({ metadata: {} })
  expect([pod.spec.containers.length, archivebox.env]).toEqual([1, undefined])
})

test.each([
  ['its own mount there', {}, '/tmp/archivebox/', ['/tmp/archivebox/']],
  ['a mount above it', {}, '/tmp', ['/tmp']],
  ['a TMP_DIR of its own', { env: [{ name: 'TMP_DIR', value: '/run/abx' }] }, '/tmp', ['/tmp', '/run/abx']],
])('TMP_DIR is shared in a pod with %s', async (_, container, mountPath, expected) => {
  const spec = { volumes: [{ name: 'scratch', emptyDir: {} }] }
  const { archivebox, bridge } = await admit({
    spec,
    container: { ...container, volumeMounts: [{ name: 'scratch', mountPath }] },
  })
  expect(archivebox.volumeMounts.map(({ mountPath }) => mountPath)).toEqual(expected)
  expect(bridge.volumeMounts.slice(0, -1)).toEqual(archivebox.volumeMounts)
})

const sized = (resources) => ({ container: { resources } })
const limitRange = (rule) => ['LimitRange', { limits: [{ type: 'Container', ...rule }] }]
const quota = (hard) => ['ResourceQuota', { hard }]
const ONE_GIGABYTE = sized({ requests: { memory: '512Mi' }, limits: { memory: '1Gi' } })

test('a Guaranteed pod stays Guaranteed', async () => {
  const { pod, bridge } = await admit(sized({ limits: { cpu: '2', memory: '4Gi' } }))
  expect([pod.status.qosClass, bridge.resources.requests]).toEqual(['Guaranteed', { cpu: '500m', memory: '512Mi' }])
})

test("the bridge fits a LimitRange's bounds, and does not take its small default", async () => {
  const rule = {
    min: { cpu: '100m' },
    max: { memory: '600Mi' },
    default: { cpu: '200m', memory: '128Mi' },
    maxLimitRequestRatio: { memory: '2' },
  }
  const { bridge } = await admit(
    sized({ requests: { cpu: '100m', memory: '400Mi' }, limits: { memory: '600Mi' } }),
    limitRange(rule),
  )
  expect(bridge.resources).toEqual({
    requests: { cpu: '100m', memory: '300Mi' },
    limits: { cpu: '1', memory: '600Mi' },
  })
})

test('the bridge shrinks to what a quota has left', async () => {
  expect((await admit(ONE_GIGABYTE, quota({ 'limits.memory': '1600Mi' }))).bridge.resources.limits).toEqual({
    memory: '512Mi',
  })
})

test.each([
  ['a quota has no room', ONE_GIGABYTE, [quota({ 'limits.memory': '1100Mi' })], 'exceeded quota'],
  ['a LimitRange allows too little', {}, [limitRange({ max: { memory: '128Mi' } })], 'less than 256Mi'],
  ['it is a Job', { spec: { restartPolicy: 'Never' } }, [], 'restartPolicy'],
  ['it refuses a shared process namespace', { spec: { shareProcessNamespace: false } }, [], 'shareProcessNamespace'],
  ["it has the bridge's port", { container: { ports: [{ containerPort: 4098 }] } }, [], 'port 4098'],
  [
    "it has a volume of the bridge's name",
    {
      spec: {
        volumes: [
          { name: 'data', emptyDir: {} },
          { name: 'archivebox-agent-tmp', emptyDir: {} },
        ],
      },
    },
    [],
    'Duplicate',
  ],
])('where %s, the pod is admitted with the settings alone, and says why', async (_, options, policies, why) => {
  const { pod, archivebox, omitted } = await admit(options, ...policies)
  expect([pod.spec.containers.length, variables(archivebox).OPENCODE_ENABLED]).toEqual([1, 'true'])
  expect(omitted).toContain(why)
})

test('a label that no runtime could have does not make the pod invalid', async () => {
  expect((await admit({ metadata: { labels: { [RUNTIME_LABEL]: 'My_Library' } } })).omitted).toContain('"My_Library"')
})

test('a certificate near its end is renewed, served and trusted, with the old one still trusted too', async () => {
  const name = `${RELEASE}-webhook`
  const secret = { namespace: RELEASE, name }
  const servername = `${name}.${RELEASE}.svc`
  const old = await issueCertificate(servername, 86_400_000)
  await api.patch(Secrets, secret, { data: secretDataOf(old) })
  await expect.poll(async () => certificateIn(await api.get(Secrets, secret)).cert).not.toBe(old.cert)

  const ca = Buffer.from(
    (await api.get(WebhookConfigurations, { name })).webhooks[0].clientConfig.caBundle,
    'base64',
  ).toString()
  expect(ca).toContain(old.cert)
  const served = async () => {
    const socket = connect({ host: '127.0.0.1', port: inject('webhookPort'), servername, ca })
    await once(socket, 'secureConnect')
    const { raw } = socket.getPeerCertificate()
    socket.destroy()
    return (new X509Certificate(raw).validToDate - Date.now()) / 86_400_000
  }
  await expect.poll(served).toBeGreaterThan(360)
  expect((await admit()).bridge).toBeDefined()
})

test('a bundle that someone has removed is put back', async () => {
  const name = `${RELEASE}-webhook`
  await kubectl.run([
    'patch',
    'mutatingwebhookconfiguration',
    name,
    '--type=json',
    '--patch=[{"op":"remove","path":"/webhooks/0/clientConfig/caBundle"}]',
  ])
  await expect
    .poll(async () => (await api.get(WebhookConfigurations, { name })).webhooks[0].clientConfig.caBundle)
    .toBeDefined()
})

test('the chart renders the same every time, with no certificate in it', async () => {
  const render = () => kubectl.helm(['template', RELEASE, 'charts/archivebox-agent'])
  const rendered = await render()
  expect(await render()).toBe(rendered)
  expect(rendered).not.toMatch(/caBundle: \S|^kind: Secret/m)
})
