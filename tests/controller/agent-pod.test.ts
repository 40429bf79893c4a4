import { expect, test } from 'vitest'
import { AgentRuntimes, ConfigMaps, Pods, Secrets, Services } from '../../lib/kubernetes/resources.ts'
import { api, kubectl, newTenant, READY, RELEASE, servedTenant, setPodStatus, useController } from './world.ts'

useController()

const nodeOf = (pod) =>
  pod.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchFields[0]
    .values

test("the pod passes Pod Security restricted, on ArchiveBox's node, with its volume and its identity", async () => {
  const tolerations = [{ key: 'storage', operator: 'Exists' }]
  const securityContext = { runAsUser: 1500, runAsGroup: 1600, fsGroup: 1700, seLinuxOptions: { level: 's0:c1,c2' } }
  const { pod, runtime } = await servedTenant({}, { node: 'node-b', spec: { tolerations, securityContext } })
  expect(pod.metadata.labels['agent.archivebox.io/agent']).toBe('library')
  expect(pod.metadata.ownerReferences).toMatchObject([{ uid: (await runtime()).metadata.uid, controller: true }])
  expect(pod.metadata.managedFields).toMatchObject([{ manager: 'archivebox-agent', operation: 'Apply' }])
  expect(nodeOf(pod)).toEqual(['node-b'])
  expect(pod.spec).toMatchObject({
    restartPolicy: 'Never',
    automountServiceAccountToken: false,
    enableServiceLinks: false,
  })
  expect(pod.spec.tolerations).toContainEqual(tolerations[0])
  expect(pod.spec.securityContext).toMatchObject({
    runAsUser: 1500,
    runAsGroup: 1600,
    supplementalGroups: [1700],
    seLinuxOptions: { level: 's0:c1,c2' },
  })
  expect(pod.spec.securityContext.fsGroup).toBeUndefined()
  expect(pod.spec.volumes.flatMap((volume) => volume.persistentVolumeClaim ?? [])).toEqual([{ claimName: 'library' }])
  expect(pod.spec.containers[0].securityContext.readOnlyRootFilesystem).toBe(true)
})

test("the spec's settings reach the pod", async () => {
  await kubectl.apply('default', {
    apiVersion: 'node.k8s.io/v1',
    kind: 'RuntimeClass',
    metadata: { name: 'gvisor' },
    handler: 'runsc',
  })
  const env = [{ name: 'ANTHROPIC_API_KEY', valueFrom: { secretKeyRef: { name: 'keys', key: 'anthropic' } } }]
  const container = { envFrom: [{ secretRef: { name: 'more' } }], image: 'mine:2', imagePullPolicy: 'Always' }
  const ofPod = { runtimeClassName: 'gvisor', imagePullSecrets: [{ name: 'pull' }] }
  const text = { instructions: 'Costs $(HOME) $$5', opencode: { config: { model: 'a/b' } } }
  const { pod, at } = await servedTenant({
    env,
    ...container,
    ...ofPod,
    ...text,
    resources: { limits: { cpu: 1, memory: '3Gi' } },
  })
  expect(pod.spec).toMatchObject({
    ...ofPod,
    containers: [{ ...container, resources: { limits: { cpu: '1', memory: '3Gi' } } }],
  })
  expect(pod.spec.containers[0].env).toContainEqual(env[0])
  const settings = JSON.parse((await api.get(ConfigMaps, at('library-agent'))).data['settings.json'])
  expect(settings).toMatchObject({
    instructions: text.instructions,
    config: { model: 'a/b' },
    allowKeylessProvider: false,
  })
})

test('kubectl get shows readiness, state, URL, and the reason while it is not ready', async () => {
  const { namespace, host, at, reaches } = await servedTenant()
  const row = async () =>
    (await kubectl.run(['get', 'agentruntime', '--namespace', namespace, '--no-headers'])).split(/\s+/).slice(0, -1)
  await reaches('Starting')
  expect(await row()).toEqual(['library', 'False', 'Starting', `https://${host}/admin/agent/`, 'Starting'])
  await setPodStatus(at('library-agent'), READY)
  await reaches('AgentRunning')
  expect(await row()).toEqual(['library', 'True', 'Running', `https://${host}/admin/agent/`, 'NotLabelled'])
})

test('the runtime may come before ArchiveBox', async () => {
  const tenant = await newTenant()
  await tenant.addRuntime()
  await tenant.reaches('ServiceNotFound')
  await tenant.addService()
  await tenant.reaches('ArchiveBoxNotRunning')
  await tenant.addArchiveBoxPod()
  await tenant.reaches('Starting')
})

test('the agent stops with ArchiveBox, and follows it to another node', async () => {
  const tenant = await servedTenant()
  await api.delete(Pods, await api.get(Pods, tenant.at(tenant.archiveboxPod)))
  await tenant.reaches('ArchiveBoxNotRunning')
  expect(await tenant.agentPod()).toBeUndefined()
  await tenant.addArchiveBoxPod({ node: 'node-c' })
  expect(nodeOf(await tenant.nextAgentPod())).toEqual(['node-c'])
})

test('a changed spec replaces the pod, but only once the old one has gone', async () => {
  const tenant = await servedTenant()
  const binding = {
    apiVersion: 'v1',
    kind: 'Binding',
    metadata: tenant.at('library-agent'),
    target: { name: 'node-a' },
  }
  await kubectl.run(['create', '--filename=-'], JSON.stringify(binding))
  await tenant.patchRuntime({ instructions: 'Be brief.' })
  await tenant.reaches('Restarting')
  expect((await tenant.agentPod()).metadata).toMatchObject({
    uid: tenant.pod.metadata.uid,
    deletionGracePeriodSeconds: 15,
  })
  // As the kubelet does when the container has stopped.
  await kubectl.run(['delete', 'pod', 'library-agent', '--namespace', tenant.namespace, '--force', '--wait=false'])
  await tenant.nextAgentPod(tenant.pod)
  expect((await api.get(ConfigMaps, tenant.at('library-agent'))).data['settings.json']).toContain('Be brief.')
})

test('a change that only concerns the gateway leaves the pod alone', async () => {
  const tenant = await servedTenant()
  await tenant.patchRuntime({ frontDoor: true })
  await expect.poll(async () => (await tenant.runtime()).status.observedGeneration).toBe(2)
  expect((await tenant.agentPod()).metadata).toMatchObject({
    uid: tenant.pod.metadata.uid,
    resourceVersion: tenant.pod.metadata.resourceVersion,
  })
})

test('suspending stops the pod, and resuming starts one', async () => {
  const tenant = await servedTenant()
  await tenant.patchRuntime({ suspend: true })
  await tenant.reaches('Suspended')
  expect(await tenant.agentPod()).toBeUndefined()
  await tenant.patchRuntime({ suspend: false })
  await tenant.nextAgentPod()
})

test('a second runtime on one collection gets no pod until the first has gone', async () => {
  const tenant = await servedTenant()
  await tenant.addRuntime({ archivebox: { service: 'library', url: `https://other-${tenant.host}` } }, 'second')
  await tenant.reaches('CollectionTaken', 'second')
  expect(await tenant.agentPod('second')).toBeUndefined()
  await api.delete(AgentRuntimes, await tenant.runtime())
  await tenant.nextAgentPod(undefined, 'second')
})

test("deleting the runtime removes its objects and leaves ArchiveBox's", async () => {
  const { namespace, runtime, archiveboxPod } = await servedTenant()
  const names = async () => {
    const lists = await Promise.all([Pods, Services, ConfigMaps, Secrets].map((kind) => api.list(kind, { namespace })))
    return lists.flatMap(({ items }) => items.map(({ metadata }) => metadata.name))
  }
  expect(await names()).toHaveLength(8)
  expect((await runtime()).metadata.finalizers).toBeUndefined()
  await api.delete(AgentRuntimes, await runtime())
  await expect.poll(names).toEqual([archiveboxPod, 'library'])
})

test('deleting the operator key gives every agent a new pod with a new credential', async () => {
  const tenant = await servedTenant()
  const secretOf = (pod) =>
    pod.spec.containers[0].env.find(({ name }) => name === 'ARCHIVEBOX_AGENT_KEY').valueFrom.secretKeyRef.name
  await api.delete(Secrets, await api.get(Secrets, { namespace: RELEASE, name: `${RELEASE}-key` }))
  const secrets = await Promise.all(
    [tenant.pod, await tenant.nextAgentPod(tenant.pod)].map((pod) => api.get(Secrets, tenant.at(secretOf(pod)))),
  )
  expect(secrets[1].data.key).not.toBe(secrets[0].data.key)
})
