import { expect, test } from 'vitest'
import { answers, kubectl, newTenant, READY, servedTenant, setPodStatus, useController } from './world.ts'

useController()

async function tenantWhere(answer, archivebox = {}, pod = {}) {
  const tenant = await newTenant()
  if (answer) answers.set(tenant.host, answer)
  await tenant.addService()
  await tenant.addArchiveBoxPod(pod)
  await tenant.addRuntime({ archivebox })
  return tenant
}

test.each([
  ['has the agent switched off', [404], 'AgentDisabled', 'OPENCODE_ENABLED'],
  ['has no admin', [403], 'AgentDisabled', 'SERVER_SECURITY_MODE'],
  [
    'is served at another URL',
    [302, { location: 'https://admin.else.test/admin/agent/' }],
    'UrlMismatch',
    'https://admin.else.test',
  ],
  ['answers 500', [500], 'ArchiveBoxUnreachable', 'status 500'],
  ['is some other server', [200], 'ArchiveBoxUnreachable', 'status 200'],
])('nothing starts while ArchiveBox %s', async (_, answer, reason, hint) => {
  const tenant = await tenantWhere(answer)
  await tenant.reaches(reason)
  expect((await tenant.ready()).message).toContain(hint)
  expect(await tenant.agentPod()).toBeUndefined()
})

test('a running agent is kept while ArchiveBox fails, and stopped when it says that the agent is off', async () => {
  const tenant = await servedTenant()
  answers.set(tenant.host, [500])
  await setPodStatus(tenant.at('library-agent'), READY)
  await tenant.reaches('AgentRunning')
  answers.set(tenant.host, [404])
  await tenant.patchRuntime({ frontDoor: true })
  await tenant.reaches('AgentDisabled')
  expect(await tenant.agentPod()).toBeUndefined()
})

test('the URL comes from a literal BASE_URL, and shows the admin subdomain where ArchiveBox uses one', async () => {
  answers.set('sub.example.net', [302, { location: 'http://admin.sub.example.net/admin/agent/' }])
  const tenant = await tenantWhere(
    undefined,
    { url: undefined },
    { container: { env: [{ name: 'BASE_URL', value: 'Sub.example.net/' }] } },
  )
  await tenant.reaches('Starting')
  expect((await tenant.runtime()).status.url).toBe('http://admin.sub.example.net/admin/agent/')
})

test('with no URL anywhere, the agent runs for the adopted way, and the status asks for one', async () => {
  const tenant = await tenantWhere(undefined, { url: undefined })
  await tenant.reaches('Starting')
  expect(await tenant.condition('Fronted')).toMatchObject({ status: 'False', reason: 'NoUrl' })
  await tenant.patchRuntime({ archivebox: { url: `https://${tenant.host}` } })
  await expect.poll(() => tenant.condition('Fronted')).toMatchObject({ status: 'True' })
})

test('a Service without a selector is named as the cause', async () => {
  const tenant = await newTenant()
  await tenant.addService('library', { selector: undefined })
  await tenant.addRuntime()
  await tenant.reaches('ServiceUnusable')
})

test("the API server's refusal of the pod is passed on", async () => {
  const tenant = await servedTenant()
  await tenant.patchRuntime({ runtimeClassName: 'absent' })
  await tenant.reaches('ObjectRefused')
  expect((await tenant.ready()).message).toContain('RuntimeClass "absent" not found')
})

const container = (state) => ({
  containerStatuses: [{ name: 'agent', image: 'a', imageID: '', ready: false, restartCount: 0, state }],
})

test.each([
  ['ImagePullFailed', container({ waiting: { reason: 'ImagePullBackOff' } })],
  ['Unschedulable', { conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }] }],
  ['OutOfMemory', { phase: 'Failed', ...container({ terminated: { reason: 'OOMKilled', exitCode: 137 } }) }],
])("the pod's status is read as %s", async (reason, status) => {
  const tenant = await servedTenant()
  await setPodStatus(tenant.at('library-agent'), status)
  await tenant.reaches(reason)
})

test('a pod that has ended is replaced', async () => {
  const tenant = await servedTenant()
  await setPodStatus(tenant.at('library-agent'), { phase: 'Failed', reason: 'Evicted' })
  await tenant.reaches('AgentExited')
  await tenant.nextAgentPod(tenant.pod)
})

test("the supervisor's word becomes the reason", async () => {
  const tenant = await servedTenant()
  const address = await setPodStatus(tenant.at('library-agent'), { phase: 'Running' })
  answers.set(`${address}:4097`, [
    503,
    { 'x-agent-health': 'CollectionUnwritable', 'x-agent-pod': tenant.pod.metadata.uid },
  ])
  await tenant.reaches('CollectionUnwritable')
  expect(await kubectl.run(['get', 'agentruntime', '--namespace', tenant.namespace, '--output=wide'])).toContain(
    'User 911 cannot write',
  )
})

test('a ReadWriteOncePod claim gets no pod, and Events tell of the fault and of its end', async () => {
  const tenant = await newTenant()
  const claim = (name, mode) => ({
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name },
    spec: { accessModes: [mode], resources: { requests: { storage: '1Gi' } } },
  })
  await kubectl.apply(tenant.namespace, claim('library', 'ReadWriteOncePod'), claim('shared', 'ReadWriteOnce'))
  await Promise.all([tenant.addService(), tenant.addArchiveBoxPod()])
  await tenant.addRuntime()
  await tenant.reaches('ClaimNotShareable')
  expect(await tenant.agentPod()).toBeUndefined()
  await tenant.patchRuntime({ archivebox: { claimName: 'shared' } })
  await expect
    .poll(() => kubectl.run(['describe', 'agentruntime/library', '--namespace', tenant.namespace]))
    .toMatch(/^(?=[^]*Warning +ClaimNotShareable .*Use ReadWriteOnce)(?=[^]*Normal +Cleared .*ClaimNotShareable)/)
})

test.each([
  ['/srv/opencode', 'StateFolderMoved'],
  ['/data/opencode/', undefined],
])('a stock state folder at %s is reported as %s', async (value, reason) => {
  const tenant = await servedTenant({}, { container: { env: [{ name: 'OPENCODE_STATE_DIR', value }] } })
  await tenant.reaches('Starting')
  expect((await tenant.condition('StateFolderShared'))?.reason).toBe(reason)
})
