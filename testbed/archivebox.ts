// ArchiveBox as an administrator already runs it: a claim, a Deployment and a Service.
import type { V1Container, V1PodSpec } from '@kubernetes/client-node'
import { API_VERSION, RUNTIME_LABEL } from '../crds/names.ts'
import type { Cluster } from './cluster.ts'
import { FIXTURES_ORIGIN } from './fixtures.ts'
import { Kubectl, nodePortService } from './kubectl.ts'
import { NODE_PORTS, runOnNode, VOLUMES, type ClusterNode } from './node.ts'

export const RELEASES = { current: '0.9.74rc408', earlier: '0.9.73' }
export const archiveBoxImage = (release: string): string => `archivebox/archivebox:${release}`

export interface ArchiveBoxOptions {
  /** Of the namespace, and of each object in it. */
  name: string
  release: string
  env: Record<string, string>
  pod?: Partial<V1PodSpec>
  container?: Partial<V1Container>
  /** Whether its pod asks for the bridge. */
  labelled?: boolean
  kind?: 'Deployment' | 'StatefulSet'
}

export class ArchiveBox {
  readonly name: string
  /** As kubectl names it. */
  readonly workload: string
  readonly #options: ArchiveBoxOptions
  readonly #node: ClusterNode
  readonly #kubectl: Kubectl

  constructor(cluster: Pick<Cluster, 'kubeconfig' | 'onNode'>, options: ArchiveBoxOptions) {
    this.name = options.name
    this.workload = `${(options.kind ?? 'Deployment').toLowerCase()}/${options.name}`
    this.#options = options
    this.#node = cluster
    this.#kubectl = new Kubectl(cluster.kubeconfig)
  }

  /** `others` go into the namespace first. */
  async install(...others: object[]): Promise<void> {
    const { name } = this
    const subPaths = this.#options.container?.volumeMounts?.flatMap(({ subPath }) => subPath ?? []) ?? []
    const folders = ['', ...subPaths].map((subPath) => `${VOLUMES}/${name}/${subPath}`)
    await runOnNode(this.#node, ['mkdir', '-p', ...folders])
    await runOnNode(this.#node, ['chown', String(this.#options.pod?.securityContext?.runAsUser ?? 0), ...folders])
    const metadata = { name }
    const storage = { storage: '10Gi' }
    const volume = { accessModes: ['ReadWriteOnce'], storageClassName: 'manual' }
    await this.#kubectl.createNamespace(
      name,
      this.#options.pod?.securityContext?.runAsNonRoot ? 'restricted' : 'baseline',
    )
    await this.#kubectl.apply(
      name,
      ...others,
      {
        apiVersion: 'v1',
        kind: 'PersistentVolume',
        metadata,
        spec: { ...volume, capacity: storage, hostPath: { path: `${VOLUMES}/${name}` } },
      },
      {
        apiVersion: 'v1',
        kind: 'PersistentVolumeClaim',
        metadata,
        spec: { ...volume, volumeName: name, resources: { requests: storage } },
      },
      {
        apiVersion: 'v1',
        kind: 'Service',
        metadata,
        spec: { selector: { app: name }, ports: [{ name: 'http', port: 5797, targetPort: 'http' }] },
      },
    )
    // A pod that comes before its claim is bound can wait five minutes for the scheduler to look again.
    await this.#kubectl.wait(name, `pvc/${name}`, 'jsonpath={.status.phase}=Bound')
    await this.deploy()
  }

  /** A way to ArchiveBox with no gateway in between. */
  directService(): object {
    return nodePortService('direct', { app: this.name }, 'http', NODE_PORTS.direct)
  }

  /** Applies the workload, with changes to how it was first installed, and waits for it. */
  async deploy(changes: Partial<ArchiveBoxOptions> = {}): Promise<void> {
    const { name, release, pod, container, labelled, kind = 'Deployment' } = { ...this.#options, ...changes }
    const env = Object.entries({ ...this.#options.env, ...changes.env }).map(([name, value]) => ({ name, value }))
    const archivebox: V1Container = {
      name: 'archivebox',
      image: archiveBoxImage(release),
      env,
      ports: [{ name: 'http', containerPort: 5797 }],
      readinessProbe: {
        httpGet: { path: '/health/', port: 'http' },
        periodSeconds: 1,
        timeoutSeconds: 10,
        failureThreshold: 10,
      },
      volumeMounts: [{ name: 'data', mountPath: '/data' }],
      ...container,
    }
    const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: name } }, ...(pod?.volumes ?? [])]
    const spec = { ...pod, volumes, containers: [archivebox, ...(pod?.containers ?? [])] }
    await this.#kubectl.apply(name, {
      apiVersion: 'apps/v1',
      kind,
      metadata: { name },
      spec: {
        ...(kind === 'Deployment' && { strategy: { type: 'Recreate' } }),
        selector: { matchLabels: { app: name } },
        template: { metadata: { labels: { app: name, ...(labelled && { [RUNTIME_LABEL]: name }) } }, spec },
      },
    })
    await this.#kubectl.rolledOut(name, this.workload)
  }

  /** Runs a command in ArchiveBox's container, as ArchiveBox's user. */
  exec(...command: string[]): Promise<string> {
    const { PUID = '911', PGID = '911' } = this.#options.env
    const asUser = this.#options.pod?.securityContext?.runAsUser
      ? []
      : ['setpriv', `--reuid=${PUID}`, `--regid=${PGID}`, '--init-groups']
    return this.#kubectl.run([
      'exec',
      '--namespace',
      this.name,
      this.workload,
      '--container=archivebox',
      '--',
      ...asUser,
      ...command,
    ])
  }

  /** Creates users, or resets them. */
  async addUsers(password: string, users: Record<string, { is_superuser: boolean }>): Promise<void> {
    const script = `
import json, os
from django.contrib.auth import get_user_model
for name, fields in json.loads(os.environ['USERS']).items():
    user, _ = get_user_model().objects.update_or_create(username=name, defaults={'is_staff': True, 'is_active': True, **fields})
    user.set_password(os.environ['PASSWORD'])
    user.save()`
    await this.exec(
      'env',
      `USERS=${JSON.stringify(users)}`,
      `PASSWORD=${password}`,
      'archivebox',
      'manage',
      'shell',
      '-c',
      script,
    )
  }

  /** Captures a page of the sample site, and gives the path of the saved HTML. */
  async capture(page: string): Promise<string> {
    await this.exec('archivebox', 'add', '--plugins=title,wget', `${FIXTURES_ORIGIN}/${page}.html`)
    const path = await this.exec(
      'find',
      '/data/archive/users',
      '-type',
      'f',
      '-name',
      `${page}.html`,
      '-print',
      '-quit',
    )
    if (!path) throw new Error(`ArchiveBox saved no copy of the sample page "${page}".`)
    return path
  }

  /** Applies the collection's AgentRuntime. */
  async addAgent({ archivebox, ...spec }: { archivebox?: object } & Record<string, unknown>): Promise<void> {
    const { name } = this
    await this.#kubectl.apply(name, {
      apiVersion: API_VERSION,
      kind: 'AgentRuntime',
      metadata: { name },
      spec: { archivebox: { service: name, ...archivebox }, ...spec },
    })
  }

  /** Waits for the agent, and for its bridge if the pod asks for one. */
  async agentReady(): Promise<void> {
    if (this.#options.labelled) await this.#runtimeHas('condition=BridgeConnected')
    await this.#runtimeHas('condition=Ready')
    // Ready also holds while it sleeps, or is about to be replaced.
    await this.#runtimeHas('jsonpath={.status.conditions[?(@.type=="Ready")].reason}=AgentRunning')
  }

  async #runtimeHas(wanted: string): Promise<void> {
    const { name } = this
    await this.#kubectl.wait(name, `agentruntime/${name}`, wanted).catch(async () => {
      const found = await this.#kubectl.run([
        'get',
        'agentruntime',
        '--namespace',
        name,
        '--output=jsonpath={..conditions}',
      ])
      throw new Error(`The runtime never had ${wanted}:\n${found}`)
    })
  }
}
