import { nodePortService, type Kubectl } from './kubectl.ts'

export interface Server {
  image: string
  args: string[]
  port: number
  nodePort: number
  /** By name. They are in /files, its working directory. */
  files?: Record<string, string>
}

/** Runs one container in a namespace of its own. */
export async function runServer(kubectl: Kubectl, name: string, server: Server): Promise<void> {
  const { image, args, port, nodePort, files = {} } = server
  const metadata = { name }
  const labels = { app: name }
  const container = {
    name,
    image,
    workingDir: '/files',
    args,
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
