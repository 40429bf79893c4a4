// A real API server on loopback, with the controllers that the reconciler leans on. Nothing here runs pods.
import { generateKeyPairSync, randomUUID } from 'node:crypto'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { execa } from 'execa'
import { Kubectl } from '../../testbed/kubectl.ts'
import { RELEASE } from '../../testbed/operator.ts'
import { freePort } from '../support/http.ts'

export default async function setup(project) {
  const folder = await mkdtemp(join(tmpdir(), 'control-plane-'))
  const at = (name) => join(folder, name)
  const [etcdPort, peerPort, apiPort, webhookPort] = await Promise.all([freePort(), freePort(), freePort(), freePort()])
  const writeKubeconfig = async (name, token) => {
    const cluster = { server: `https://127.0.0.1:${apiPort}`, 'certificate-authority': at('apiserver.crt') }
    const contexts = [{ name, context: { cluster: name, user: name } }]
    const config = {
      clusters: [{ name, cluster }],
      users: [{ name, user: { token } }],
      contexts,
      'current-context': name,
    }
    await writeFile(at(name), JSON.stringify({ apiVersion: 'v1', kind: 'Config', ...config }))
    return at(name)
  }
  const token = randomUUID()
  await writeFile(at('tokens'), `${token},admin,admin,system:masters\n`)
  await writeFile(
    at('sa.key'),
    generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' }),
  )
  const admin = await writeKubeconfig('admin', token)

  const daemons = []
  const start = (program, flags) => {
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`)
    daemons.push(execa(program, args, { reject: false, killSignal: 'SIGKILL' }))
  }
  const teardown = async () => {
    for (const daemon of daemons) daemon.kill()
    await Promise.all(daemons)
    await rm(folder, { recursive: true, force: true })
  }
  const etcd = `http://127.0.0.1:${etcdPort}`
  start('etcd', {
    'data-dir': at('etcd'),
    'listen-client-urls': etcd,
    'advertise-client-urls': etcd,
    'listen-peer-urls': `http://127.0.0.1:${peerPort}`,
  })
  start('kube-apiserver', {
    'etcd-servers': etcd,
    'cert-dir': folder,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': apiPort,
    'endpoint-reconciler-type': 'none',
    'service-cluster-ip-range': '10.96.0.0/16',
    'authorization-mode': 'RBAC',
    'token-auth-file': at('tokens'),
    'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement',
    'disable-admission-plugins': 'ServiceAccount',
    'service-account-issuer': 'https://kubernetes.default.svc',
    'service-account-key-file': at('sa.key'),
    'service-account-signing-key-file': at('sa.key'),
  })

  try {
    const kubectl = new Kubectl(admin)
    const isUp = () => kubectl.run(['get', '--raw', '/readyz']).then(Boolean, () => setTimeout(200, false))
    const failure = Promise.race(daemons).then(({ message }) => ({ message }))
    for (let state; (state = await Promise.race([isUp(), failure])) !== true;) if (state) throw new Error(state.message)

    await kubectl.helm(['install', RELEASE, 'charts/archivebox-agent', '--namespace', RELEASE, '--create-namespace'])
    await kubectl.run(['wait', '--for=condition=Established', 'crd', '--all'])
    // The API server reaches the webhook on loopback, and still checks its certificate for the Service's name.
    const webhook = `${RELEASE}-webhook`
    const patch = (kind, ...operations) =>
      kubectl.run([
        'patch',
        kind,
        webhook,
        '--namespace',
        RELEASE,
        '--type=json',
        '--patch',
        JSON.stringify(operations),
      ])
    await patch('service', { op: 'add', path: '/spec', value: { type: 'ExternalName', externalName: 'localhost' } })
    await patch('mutatingwebhookconfiguration', {
      op: 'add',
      path: '/webhooks/0/clientConfig/service/port',
      value: webhookPort,
    })
    project.provide('webhookPort', webhookPort)
    start('kube-controller-manager', {
      kubeconfig: admin,
      'leader-elect': false,
      'secure-port': 0,
      controllers:
        'endpointslice-controller,garbage-collector-controller,namespace-controller,resourcequota-controller',
    })
    // The programs under test get only the rights that the chart gives them.
    const as = async (name) =>
      writeKubeconfig(name, await kubectl.run(['create', 'token', `${RELEASE}-${name}`, '--namespace', RELEASE]))
    project.provide('kubeconfigs', { admin, controller: await as('controller'), gateway: await as('gateway') })
  } catch (error) {
    await teardown()
    throw error
  }
  return teardown
}
