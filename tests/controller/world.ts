import { randomBytes } from 'node:crypto'
import { createServer } from 'node:http'
import { connect } from 'node:net'
import { KubeConfig } from '@kubernetes/client-node'
import { Agent } from 'undici'
import { afterAll, beforeAll, expect, inject } from 'vitest'
import { runController } from '../../controller/controller.ts'
import { Kubernetes } from '../../lib/kubernetes/client.ts'
import { AgentRuntimes, Namespaces, Pods, Services } from '../../lib/kubernetes/resources.ts'
import { createLog } from '../../lib/log.ts'
import { Metrics } from '../../lib/metrics.ts'
import { Kubectl } from '../../testbed/kubectl.ts'
import { RELEASE } from '../../testbed/operator.ts'
import { listen } from '../support/http.ts'

export { RELEASE }

export function clientAs(name) {
  const config = new KubeConfig()
  config.loadFromFile(inject('kubeconfigs')[name])
  return new Kubernetes(config)
}

export const api = clientAs('admin')
export const kubectl = new Kubectl(inject('kubeconfigs').admin)
export const log = createLog('test', process.env.LOG_LEVEL ?? 'silent')

/** No pod runs in this tier, so one local server answers for every ArchiveBox and supervisor, by Host header. */
export const answers = new Map()
const pods = createServer(({ headers }, response) => {
  const [status, fields, body] = answers.get(headers.host) ?? [302, { location: '/admin/login/?next=/admin/agent/' }]
  response.writeHead(status, fields).end(body)
}).unref()
const podsPort = await listen(pods)

export function startController({
  bridgeCode = 'first release',
  onReady,
  kubeConfig = clientAs('controller').config,
  ...changes
} = {}) {
  const stop = new AbortController()
  const network = new Agent({
    connect: (_, callback) => {
      const socket = connect(podsPort, '127.0.0.1', () => callback(null, socket))
    },
  })
  const podDefaults = {
    image: 'runtime:1',
    imagePullPolicy: 'IfNotPresent',
    resources: { requests: { memory: '512Mi' } },
  }
  const running = runController({
    config: {
      namespace: RELEASE,
      release: RELEASE,
      podDefaults,
      leaseSeconds: 15,
      startsPerSecond: 20,
      watchNamespaces: [],
      networkPolicy: { enabled: true, privateRanges: [] },
      webhookPort: 0,
      deregistrationMs: 0,
      ...changes,
    },
    kubeConfig,
    network,
    bridgeCode,
    onReady,
    metrics: new Metrics(),
    log,
    signal: stop.signal,
  })
  return () => (stop.abort(), running)
}

export function useController() {
  let stop
  beforeAll(() => new Promise((onReady) => (stop = startController({ onReady, webhookPort: inject('webhookPort') }))))
  afterAll(() => stop())
}

let addresses = 0
const unique = () => randomBytes(4).toString('hex')

/** Does the kubelet's part. The addresses are never dialled. */
export async function setPodStatus(reference, status) {
  const ip = `10.88.${Math.trunc(++addresses / 250)}.${(addresses % 250) + 2}`
  const pod = await api.get(Pods, reference)
  const podIP = pod.status.podIP ?? ip
  await kubectl.run([
    ...[
      'patch',
      'pod',
      reference.name,
      '--namespace',
      reference.namespace,
      '--subresource=status',
      '--type=merge',
      '--patch',
    ],
    JSON.stringify({ status: { podIP, podIPs: [{ ip: podIP }], ...status } }),
  ])
  return podIP
}

export const READY = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] }

export async function addNode(name) {
  await kubectl.apply('default', { apiVersion: 'v1', kind: 'Node', metadata: { name } })
}

/** A namespace under Pod Security "restricted", and the means to play an administrator in it. */
export async function newTenant(namespace = `tenant-${unique()}`) {
  await api.create(Namespaces, {
    metadata: { name: namespace, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
  })
  const at = (name) => ({ namespace, name })
  const host = `${namespace}.example.org`
  const tenant = {
    namespace,
    host,
    at,
    addService: (name = 'library', spec = {}) =>
      api.create(Services, {
        metadata: at(name),
        spec: { selector: { app: name }, ports: [{ port: 80, targetPort: 5797 }], ...spec },
      }),

    async addArchiveBoxPod({
      name = `archivebox-${unique()}`,
      app = 'library',
      node = 'node-a',
      claim = app,
      metadata,
      running = true,
      container,
      spec,
    } = {}) {
      await addNode(node)
      const archivebox = {
        name: 'archivebox',
        image: 'archivebox/archivebox:latest',
        volumeMounts: [{ name: 'data', mountPath: '/data' }],
        securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
        ...container,
      }
      await api.create(Pods, {
        metadata: { ...at(name), ...metadata, labels: { app, ...metadata?.labels } },
        spec: {
          nodeName: node,
          containers: [archivebox],
          volumes: [{ name: 'data', persistentVolumeClaim: { claimName: claim } }],
          ...spec,
          securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' }, ...spec?.securityContext },
        },
      })
      if (running) await setPodStatus(at(name), READY)
      return name
    },

    addRuntime: ({ archivebox, ...spec } = {}, name = 'library') =>
      api.create(AgentRuntimes, {
        metadata: at(name),
        spec: { archivebox: { service: name, url: `https://${host}`, ...archivebox }, ...spec },
      }),
    patchRuntime: (spec, name = 'library') => api.patch(AgentRuntimes, at(name), { spec }),
    runtime: (name = 'library') => api.get(AgentRuntimes, at(name)),
    condition: async (wanted, name = 'library') =>
      (await tenant.runtime(name)).status?.conditions?.find(({ type }) => type === wanted),
    ready: (name) => tenant.condition('Ready', name),
    reaches: (reason, name = 'library') => expect.poll(async () => (await tenant.ready(name))?.reason).toBe(reason),
    agentPod: (name = 'library') => api.get(Pods, at(`${name}-agent`)),

    /** Waits for an agent pod other than `previous`. */
    async nextAgentPod(previous, name = 'library') {
      await expect
        .poll(async () => (await tenant.agentPod(name))?.metadata.uid ?? previous?.metadata.uid)
        .not.toBe(previous?.metadata.uid)
      return tenant.agentPod(name)
    },
  }
  return tenant
}

/** A tenant with ArchiveBox, a runtime and its pod. */
export async function servedTenant(spec, archivebox) {
  const tenant = await newTenant()
  await tenant.addService()
  const archiveboxPod = await tenant.addArchiveBoxPod(archivebox)
  await tenant.addRuntime(spec)
  return { ...tenant, archiveboxPod, pod: await tenant.nextAgentPod() }
}
