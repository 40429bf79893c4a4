import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { FIXTURES_PORT } from './fixtures/server.ts'
import { nodePortService, type Kubectl } from './kubectl.ts'
import { OPERATOR_IMAGE } from './operator.ts'

const NAME = 'fixtures'
export const FIXTURES_ORIGIN = `http://${NAME}.${NAME}.svc.cluster.local`
export const FIXTURES_NODE_PORT = 30081

/** Runs the scripted model and the sample site in the cluster. */
export async function installFixtures(kubectl: Kubectl): Promise<void> {
  const folder = join(import.meta.dirname, NAME)
  const files = await Promise.all(
    (await readdir(folder)).map(async (name) => [name, await readFile(join(folder, name), 'utf8')] as const),
  )
  await runServer(kubectl, NAME, Object.fromEntries(files), FIXTURES_PORT, FIXTURES_NODE_PORT)
}

/** Runs `server.ts`, one of these files, in a namespace of its own. The operator's image serves as a Node image. */
export async function runServer(
  kubectl: Kubectl,
  name: string,
  files: Record<string, string>,
  port: number,
  nodePort: number,
): Promise<void> {
  const metadata = { name }
  const labels = { app: name }
  const container = {
    name,
    image: OPERATOR_IMAGE,
    workingDir: '/files',
    args: ['server.ts'],
    readinessProbe: { tcpSocket: { port }, periodSeconds: 1 },
    volumeMounts: [{ name, mountPath: '/files' }],
  }
  const pod = { terminationGracePeriodSeconds: 0, containers: [container], volumes: [{ name, configMap: metadata }] }
  await kubectl.createNamespace(name, 'baseline')
  await kubectl.apply(
    name,
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: files },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
    },
    nodePortService(name, labels, port, nodePort),
  )
  await kubectl.rolledOut(name, `deployment/${name}`)
}
