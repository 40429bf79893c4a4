import { execa } from 'execa'
import { expect, inject, onTestFinished, test } from 'vitest'
import { ClusterDirectory } from '../../gateway/cluster-directory.ts'
import { AgentRuntimes } from '../../lib/kubernetes/resources.ts'
import { api, clientAs, kubectl, log, newTenant, RELEASE, servedTenant, useController } from './world.ts'

useController()

async function rivalFor(url) {
  const rival = await newTenant()
  await rival.addService()
  await rival.addArchiveBoxPod()
  await rival.addRuntime({ archivebox: { url } })
  await rival.reaches('HostTaken')
  return rival
}

test('another namespace gets neither the host, nor a subdomain, nor a parent, however it spells them', async () => {
  const first = await newTenant()
  await first.addService()
  await first.addRuntime({ archivebox: { url: `https://archive.${first.host}` } })
  await first.reaches('ArchiveBoxNotRunning')
  for (const url of [
    `HTTP://Archive.${first.host}.:8080/`,
    `https://admin.archive.${first.host}`,
    `https://${first.host}`,
  ]) {
    const rival = await rivalFor(url)
    expect((await rival.runtime()).status.url).toBeUndefined()
    expect(await rival.agentPod()).toBeUndefined()
  }
})

test("a host outlives its runtime, until the command in the rival's message releases it", async () => {
  const first = await servedTenant()
  await api.delete(AgentRuntimes, await first.runtime())
  const rival = await rivalFor(`https://${first.host}`)
  const command = /kubectl .*/.exec((await rival.ready()).message)[0]
  await execa('sh', ['-c', command], { env: { KUBECONFIG: inject('kubeconfigs').admin } })
  await rival.reaches('Starting')
})

test('a host is free once its namespace has gone', async () => {
  const first = await newTenant()
  await first.addService()
  await first.addRuntime()
  await first.reaches('ArchiveBoxNotRunning')
  const rival = await rivalFor(`https://${first.host}`)
  await kubectl.run(['delete', 'namespace', first.namespace])
  await rival.patchRuntime({ frontDoor: true })
  await rival.reaches('Starting')
})

test('within a namespace the holder keeps its host until it goes', async () => {
  const tenant = await servedTenant()
  await tenant.addService('annex')
  await tenant.addArchiveBoxPod({ app: 'annex' })
  await tenant.addRuntime({}, 'annex')
  await tenant.reaches('HostTaken', 'annex')
  expect((await tenant.agentPod()).metadata.uid).toBe(tenant.pod.metadata.uid)
  await api.delete(AgentRuntimes, await tenant.runtime())
  await tenant.reaches('Starting', 'annex')
})

test("the gateway routes by the claim, whatever a rival's status says", async () => {
  const directory = new ClusterDirectory(
    clientAs('gateway'),
    { namespace: RELEASE, release: RELEASE, watchNamespaces: [] },
    log,
  )
  onTestFinished(() => directory.stop())
  const first = await servedTenant()
  const site = () => directory.sites.get(first.host)
  await expect.poll(site).toMatchObject({ archivebox: `http://library.${first.namespace}.svc:80`, scheme: 'https' })

  const rival = await rivalFor(`https://${first.host}`)
  const { status } = await first.runtime()
  await api.replace(AgentRuntimes, { ...(await rival.runtime()), status }, '/status')
  await api.delete(AgentRuntimes, await first.runtime())
  await expect.poll(site).toBeUndefined()
})
