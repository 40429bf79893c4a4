// This tier enforces no policy, so these look at the object as the API server has stored it.
import { expect, test } from 'vitest'
import { NetworkPolicies } from '../../lib/kubernetes/resources.ts'
import { api, RELEASE, servedTenant, useController } from './world.ts'

useController()

const policyOf = async (tenant) => (await api.get(NetworkPolicies, tenant.at('library-agent')))?.spec

test('only the operator reaches an agent, which reaches only DNS, its ArchiveBox, public addresses and what the spec adds', async () => {
  const model = {
    to: [{ namespaceSelector: { matchLabels: { team: 'models' } } }],
    ports: [{ protocol: 'TCP', port: 11434 }],
  }
  const tenant = await servedTenant({ network: { egress: [model] } })
  const { podSelector, policyTypes, ingress, egress } = await policyOf(tenant)
  expect(tenant.pod.metadata.labels).toMatchObject(podSelector.matchLabels)
  expect([podSelector, policyTypes]).toEqual([
    { matchLabels: { 'agent.archivebox.io/agent': 'library' } },
    ['Ingress', 'Egress'],
  ])
  expect(ingress).toMatchObject([
    {
      from: [
        {
          namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': RELEASE } },
          podSelector: { matchLabels: { 'app.kubernetes.io/instance': RELEASE } },
        },
      ],
    },
  ])
  expect(egress).toMatchObject([
    {
      ports: [
        { protocol: 'UDP', port: 53 },
        { protocol: 'TCP', port: 53 },
      ],
    },
    { ports: [{ port: 5353 }, { port: 5353 }] },
    { to: [{ podSelector: { matchLabels: { app: 'library' } } }], ports: [{ port: 5797 }, { port: 4098 }] },
    {
      to: [
        {
          ipBlock: {
            cidr: '0.0.0.0/0',
            except: expect.arrayContaining(['10.0.0.0/8', '169.254.0.0/16', '192.168.0.0/16']),
          },
        },
        { ipBlock: { cidr: '2000::/3' } },
      ],
    },
    model,
  ])

  const stored = await policyOf(tenant)
  await api.patch(NetworkPolicies, tenant.at('library-agent'), { spec: { ingress: [{}] } })
  await expect.poll(() => policyOf(tenant)).toEqual(stored)
})

test("a proxy and a CA bundle reach the pod, and the cluster's own names bypass the proxy", async () => {
  const { pod } = await servedTenant({
    network: { proxy: { url: 'http://proxy.test:3128', except: ['.corp.test'] }, caBundle: { name: 'corp' } },
  })
  const env = Object.fromEntries(pod.spec.containers[0].env.map(({ name, value }) => [name, value]))
  expect(env).toMatchObject({
    HTTPS_PROXY: 'http://proxy.test:3128',
    http_proxy: 'http://proxy.test:3128',
    NO_PROXY: expect.stringMatching(/127.0.0.1.*\.svc.*\.corp\.test/),
  })
  expect(pod.spec.volumes).toContainEqual(
    expect.objectContaining({ configMap: expect.objectContaining({ name: 'corp' }) }),
  )
})
