import { setTimeout } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { Leadership } from '../../controller/leadership.ts'
import { Leases } from '../../lib/kubernetes/resources.ts'
import { api, clientAs, log, RELEASE, servedTenant, startController } from './world.ts'

function campaign(name, identity) {
  const lease = { namespace: RELEASE, name }
  const candidate = new Leadership({ kubernetes: clientAs('controller'), lease, identity, leaseSeconds: 3, log })
  const stop = new AbortController()
  const running = candidate.run(stop.signal, () => {})
  const halt = () => (stop.abort(), running)
  onTestFinished(halt)
  return Object.assign(candidate, { halt })
}

test('one candidate leads at a time, also while a silent leader is being replaced', async () => {
  const candidates = ['a', 'b', 'c'].map((identity) => campaign('silent', identity))
  const leaders = () => candidates.filter(({ leading }) => leading)
  let most = 0
  const sampler = setInterval(() => (most = Math.max(most, leaders().length)), 5)
  onTestFinished(() => clearInterval(sampler))
  await expect.poll(leaders).toHaveLength(1)
  const [first] = leaders()
  await setTimeout(4000)
  expect(leaders()[0]).toBe(first)

  await first.halt()
  await expect.poll(() => leaders().filter((leader) => leader !== first)).toHaveLength(1)
  expect(most).toBe(1)
  expect((await api.get(Leases, { namespace: RELEASE, name: 'silent' })).spec.leaseTransitions).toBe(1)
})

test('a standby writes nothing, and takes over when the leader stops', async () => {
  // A lease this long can only change hands within the test by being released.
  const stopLeader = startController({ leaseSeconds: 60 })
  const tenant = await servedTenant()
  const podDefaults = { image: 'runtime:2', imagePullPolicy: 'IfNotPresent' }
  onTestFinished(startController({ leaseSeconds: 3, podDefaults }))
  await setTimeout(2000)
  expect((await tenant.agentPod()).metadata.uid).toBe(tenant.pod.metadata.uid)
  await stopLeader()
  expect((await tenant.nextAgentPod(tenant.pod)).spec.containers[0].image).toBe('runtime:2')
})
