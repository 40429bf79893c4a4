// The built controller and gateway against a real API server. No pod runs: this plays the kubelet, and every ArchiveBox.
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { setTimeout } from 'node:timers/promises'
import { execa } from 'execa'
import { expect, inject, onTestFinished, test } from 'vitest'
import { AGENT_LABEL } from '../../crds/names.ts'
import { Caches } from '../../lib/kubernetes/cache.ts'
import { AgentRuntimes, Namespaces, Pods, Services } from '../../lib/kubernetes/resources.ts'
import { addNode, api, kubectl, log, READY } from '../controller/world.ts'
import { answerAsArchiveBox } from '../support/fake-site.ts'
import { freePort, listen, send } from '../support/http.ts'

const COUNT = Number(process.env.RUNTIMES ?? 1000)
const MAX_MB = 250
const TO_LOOPBACK = `import dns from 'node:dns'; const { lookup } = dns; dns.lookup = (host, ...rest) => lookup(host.endsWith('.svc') ? '127.0.0.1' : host, ...rest)`

function start(program, ...args) {
  const options = ['--kubeconfig', inject('kubeconfigs')[program], '--metrics-port=0', '--log-level=error', ...args]
  const child = execa(
    'node',
    ['--import', `data:text/javascript,${TO_LOOPBACK}`, `dist/operator/${program}.js`, ...options],
    { reject: false, stdio: 'inherit' },
  )
  onTestFinished(() => child.kill('SIGKILL'))
  const peakMb = () => Math.round(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1] / 1024)
  return { peakMb, stop: () => (child.kill(), child) }
}

async function forEach(items, step) {
  const next = items.values()
  await Promise.all(
    Array.from({ length: 16 }, async () => {
      for (const item of next) await step(item)
    }),
  )
}

/** All but the leader's renewals of its lease, and the API server's own upkeep. */
async function writes() {
  const lines = (await kubectl.run(['get', '--raw', '/metrics'])).match(
    /^apiserver_request_total\{.*verb="(POST|PUT|PATCH|APPLY|DELETE)".*/gm,
  )
  return lines.filter((line) =>
    /resource="(agent\w+|pods|services|configmaps|secrets|events|networkpolicies|endpointslices)"/.test(line),
  )
}

test(`${COUNT} runtimes converge, one of them hanging, and then cause no writes`, { timeout: 900_000 }, async () => {
  await execa('node', ['build/build.ts', 'operator'])
  const archiveboxes = createServer(
    (request, response) => request.headers.host.startsWith('c0.') || answerAsArchiveBox(request, response),
  )
  const port = await listen(archiveboxes)
  onTestFinished(() => archiveboxes.close().closeAllConnections())
  const names = Array.from({ length: COUNT }, (_, index) => `c${index}`)
  await addNode('node')
  await forEach(names, async (namespace) => {
    const metadata = { namespace, name: 'library', labels: { app: 'library' } }
    await api.create(Namespaces, { metadata: { name: namespace } })
    await api.create(Services, { metadata, spec: { selector: metadata.labels, ports: [{ port }] } })
    const containers = [
      { name: 'archivebox', image: 'archivebox', volumeMounts: [{ name: 'data', mountPath: '/data' }] },
    ]
    await api.create(Pods, {
      metadata,
      spec: { nodeName: 'node', containers, volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] },
    })
    await api.patch(Pods, metadata, { status: READY }, '/status')
    await api.create(AgentRuntimes, {
      metadata,
      spec: { archivebox: { service: 'library', url: `http://${namespace}.test` } },
    })
  })
  const caches = new Caches(api, [], log)
  onTestFinished(() => caches.stop())
  const runtimes = caches.watch(AgentRuntimes)
  caches
    .watch(Pods, { labelSelector: AGENT_LABEL })
    .onChange(
      ({ metadata, status }) =>
        status.phase === 'Pending' && void api.patch(Pods, metadata, { status: READY }, '/status'),
    )
  await setTimeout(30_000) // For Kubernetes' own controllers to catch up with the set-up.

  const gatewayPort = await freePort()
  const began = performance.now()
  const controller = start('controller', '--webhook-port=0')
  const gateway = start('gateway', `--http-port=${gatewayPort}`, '--adopted-port=0')
  const running = () => runtimes.list().filter(({ status }) => status?.state === 'Running').length
  await expect.poll(running, { timeout: 600_000, interval: 500 }).toBe(COUNT - 1)
  const seconds = Math.round((performance.now() - began) / 1000)

  const hanging = send(gatewayPort, '/admin/agent/', { headers: { host: 'c0.test' } })
  const others = Promise.all(
    names
      .slice(1, 50)
      .map(async (name) => (await send(gatewayPort, '/admin/agent/', { headers: { host: `${name}.test` } })).status),
  )
  expect(await Promise.race([hanging, others])).toEqual(Array(49).fill(302))
  expect((await hanging).status).toBe(503)

  await setTimeout(5000)
  const before = await writes()
  await setTimeout(35_000)
  const peaks = { controller: controller.peakMb(), gateway: gateway.peakMb() }
  await controller.stop()
  const successor = start('controller', '--webhook-port=0')
  await setTimeout(25_000)
  peaks.successor = successor.peakMb()
  console.log(`Converged in ${seconds} s. Peak memory in MB: ${JSON.stringify(peaks)}`)
  expect(await writes()).toEqual(before)
  expect(Math.max(...Object.values(peaks))).toBeLessThan(MAX_MB)
})
