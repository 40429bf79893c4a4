import { expect, test } from 'vitest'
import { RUNTIME_LABEL } from '../../crds/names.ts'
import { sha256 } from '../../lib/credentials.ts'
import { ConfigMaps, EndpointSlices, Pods } from '../../lib/kubernetes/resources.ts'
import { answers, api, newTenant, servedTenant, useController } from './world.ts'

useController()

const labelled = { metadata: { labels: { [RUNTIME_LABEL]: 'library' } } }
const HEALTHY = { revision: sha256('first release'), version: '0.9.74', uid: 1234, gid: 100 }

async function bridgeThatSays(status) {
  const tenant = await servedTenant({}, labelled)
  const archivebox = () => api.get(Pods, tenant.at(tenant.archiveboxPod))
  const address = (await archivebox()).status.podIP
  answers.set(`${address}:4098`, [200, {}, JSON.stringify(status)])
  const reason = async () => (await tenant.condition('BridgeConnected')).reason
  return { ...tenant, archivebox, address, reason }
}

test("the bridge's report gives the status ArchiveBox's version, and the agent its user", async () => {
  const tenant = await bridgeThatSays(HEALTHY)
  await expect.poll(tenant.reason).toBe('Connected')
  expect((await tenant.runtime()).status.archivebox.version).toBe('0.9.74')
  expect((await tenant.nextAgentPod(tenant.pod)).spec.securityContext).toMatchObject({
    runAsUser: 1234,
    runAsGroup: 100,
  })
  expect((await api.get(EndpointSlices, tenant.at('library-agent-bridge-ipv4'))).endpoints).toMatchObject([
    { addresses: [tenant.address] },
  ])
})

test.each([
  [{ problem: 'TmpDirNotShared' }, 'TmpDirNotShared'],
  [{ problem: 'ServerDown' }, 'ServerDown'],
  [{ revision: 'older' }, 'Upgrading'],
])('a report of %j is the reason %s', async (fields, reason) => {
  await expect.poll((await bridgeThatSays({ ...HEALTHY, ...fields })).reason).toBe(reason)
})

test('a bridge cannot make the agent root or put its own words in the status', async () => {
  const tenant = await bridgeThatSays({ ...HEALTHY, uid: 0, version: 'run kubectl delete' })
  await tenant.patchRuntime({ frontDoor: true })
  await expect.poll(async () => (await tenant.runtime()).status.observedGeneration).toBe(2)
  expect(await tenant.reason()).toBe('BridgeNotAnswering')
  expect((await tenant.runtime()).status.archivebox.uid).toBeUndefined()
})

test('a pod without the label gets the command that adds it to its Deployment', async () => {
  const tenant = await newTenant()
  await tenant.addService()
  const owner = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'archive-5f6d', controller: true }
  const replicaSets = { apiVersion: 'apps/v1', kind: 'ReplicaSet', plural: 'replicasets' }
  const template = { metadata: { labels: { a: 'b' } }, spec: { containers: [{ name: 'a', image: 'a' }] } }
  const { uid } = (
    await api.create(replicaSets, {
      metadata: tenant.at(owner.name),
      spec: { selector: { matchLabels: { a: 'b' } }, template },
    })
  ).metadata
  await tenant.addArchiveBoxPod({
    metadata: { labels: { 'pod-template-hash': '5f6d' }, ownerReferences: [{ ...owner, uid }] },
  })
  await tenant.addRuntime()
  await expect
    .poll(async () => (await tenant.condition('BridgeConnected'))?.message)
    .toContain(
      `kubectl -n ${tenant.namespace} patch deployment/archive -p '{"spec":{"template":{"metadata":{"labels":{"${RUNTIME_LABEL}":"library"}}}}}'`,
    )
})

test('the reason for which the webhook left the bridge out is in the condition', async () => {
  const tenant = await servedTenant({}, { ...labelled, spec: { shareProcessNamespace: false } })
  await expect
    .poll(() => tenant.condition('BridgeConnected'))
    .toMatchObject({ reason: 'BridgeOmitted', message: expect.stringContaining('shareProcessNamespace') })
})

test("the bridge's code is there before ArchiveBox is", async () => {
  const tenant = await newTenant()
  await tenant.addRuntime()
  await tenant.reaches('ServiceNotFound')
  expect((await api.get(ConfigMaps, tenant.at('library-agent-bridge'))).data['bridge.mjs']).toBe('first release')
})
