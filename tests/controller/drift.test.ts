import { expect, test } from 'vitest'
import { AgentRuntimes, ConfigMaps, EndpointSlices, Pods, Services } from '../../lib/kubernetes/resources.ts'
import { api, kubectl, newTenant, READY, RELEASE, servedTenant, setPodStatus, useController } from './world.ts'

useController()

test.each(
  [
    ['library-agent', Pods],
    ['library-agent', ConfigMaps],
    ['library-agent-gateway', Services],
    ['library-agent-gateway-ipv4', EndpointSlices],
  ].map(([name, resource]) => ({ name, resource, kind: resource.kind })),
)('a deleted $kind comes back', async ({ name, resource }) => {
  const { at } = await servedTenant()
  const before = await api.get(resource, at(name))
  await api.delete(resource, before)
  await expect
    .poll(async () => (await api.get(resource, at(name)))?.metadata.uid ?? before.metadata.uid)
    .not.toBe(before.metadata.uid)
})

test('edits to the settings, the Service and the labels are undone without a restart', async () => {
  const { at, pod, agentPod, namespace } = await servedTenant()
  const edit = (kind, name, patch) =>
    kubectl.run(['patch', kind, name, '--namespace', namespace, '--type=merge', '--patch', JSON.stringify(patch)])
  const read = async () => ({
    settings: (await api.get(ConfigMaps, at('library-agent'))).data,
    service: (await api.get(Services, at('library-agent-gateway'))).spec,
    labels: (await agentPod()).metadata.labels,
  })
  const before = await read()
  await edit('configmap', 'library-agent', { data: { 'settings.json': '{}' } })
  await edit('service', 'library-agent-gateway', { spec: { ports: [{ name: 'http', port: 81 }] } })
  await edit('pod', 'library-agent', { metadata: { labels: { 'agent.archivebox.io/agent': null } } })
  await expect.poll(read).toEqual(before)
  expect((await agentPod()).metadata.uid).toBe(pod.metadata.uid)
})

test('a Service that was given a selector is made anew', async () => {
  const { at } = await servedTenant()
  const edited = await api.patch(Services, at('library-agent-gateway'), { spec: { selector: { app: 'other' } } })
  const current = async () => (await api.get(Services, edited.metadata)) ?? edited
  await expect.poll(async () => (await current()).metadata.uid).not.toBe(edited.metadata.uid)
  expect((await current()).spec.selector).toBeUndefined()
})

test('a pod whose image was changed is replaced', async () => {
  const { namespace, pod, nextAgentPod } = await servedTenant()
  await kubectl.run(['set', 'image', 'pod/library-agent', 'agent=other:1', '--namespace', namespace])
  expect((await nextAgentPod(pod)).spec.containers[0].image).toBe('runtime:1')
})

test('a runtime made again under the same name gets objects of its own', async () => {
  const tenant = await servedTenant()
  await api.delete(AgentRuntimes, await tenant.runtime())
  const { metadata } = await tenant.addRuntime()
  const owners = async () => {
    const objects = await Promise.all([
      tenant.agentPod(),
      api.get(ConfigMaps, tenant.at('library-agent')),
      api.get(Services, tenant.at('library-agent-gateway')),
    ])
    return objects.map((object) => object?.metadata.ownerReferences.map(({ uid }) => uid))
  }
  await expect.poll(owners).toEqual([[metadata.uid], [metadata.uid], [metadata.uid]])
})

test("someone else's object with a name that the runtime needs is left alone", async () => {
  const tenant = await newTenant()
  await tenant.addService()
  await tenant.addArchiveBoxPod()
  const theirs = await api.create(ConfigMaps, { metadata: tenant.at('library-agent'), data: { mine: 'yes' } })
  await tenant.addRuntime()
  await tenant.reaches('NameTaken')
  expect(await api.get(ConfigMaps, tenant.at('library-agent'))).toEqual(theirs)
})

test("the runtime's Service follows the gateway's pods", async () => {
  const { at } = await servedTenant()
  const { selector } = (await api.get(Services, { namespace: RELEASE, name: `${RELEASE}-gateway` })).spec
  const containers = [{ name: 'gateway', image: 'operator', ports: [{ name: 'http', containerPort: 8080 }] }]
  const gateway = await api.create(Pods, {
    metadata: { namespace: RELEASE, name: 'gateway', labels: selector },
    spec: { nodeName: 'node-a', containers },
  })
  const address = await setPodStatus(gateway.metadata, READY)
  const slice = () => api.get(EndpointSlices, at('library-agent-gateway-ipv4'))
  await expect.poll(slice).toMatchObject({ endpoints: [{ addresses: [address], conditions: { ready: true } }] })
  expect((await slice()).ports).toContainEqual({ name: 'http', port: 8080, protocol: 'TCP' })
  await kubectl.run(['delete', 'pod', 'gateway', '--namespace', RELEASE, '--force'])
  await expect.poll(async () => (await slice()).endpoints ?? []).toEqual([])
})
