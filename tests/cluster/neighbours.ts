// What an administrator runs beside the operator: Traefik and Prometheus, each in a namespace of its own.
import { NODE_PORTS } from '../../testbed/cluster.ts'
import { nodePortService } from '../../testbed/kubectl.ts'
import { RELEASE } from '../../testbed/operator.ts'

export const TRAEFIK_IMAGE = 'traefik:v3.7.1'
export const PROMETHEUS_IMAGE = 'prom/prometheus:v2.34.0'

async function run(kubectl, name, { image, args, port, nodePort, files = {} }) {
  const metadata = { name }
  const labels = { app: name }
  const rbac = 'rbac.authorization.k8s.io'
  const rules = [
    {
      apiGroups: ['', 'discovery.k8s.io', 'networking.k8s.io'],
      resources: ['pods', 'nodes', 'services', 'secrets', 'endpointslices', 'ingresses', 'ingressclasses'],
      verbs: ['get', 'list', 'watch'],
    },
  ]
  const container = {
    name,
    image,
    args,
    readinessProbe: { tcpSocket: { port }, periodSeconds: 1 },
    volumeMounts: [{ name, mountPath: '/files' }],
  }
  const spec = { terminationGracePeriodSeconds: 0, containers: [container], volumes: [{ name, configMap: metadata }] }
  await kubectl.createNamespace(name, 'baseline')
  await kubectl.apply(
    name,
    { apiVersion: `${rbac}/v1`, kind: 'ClusterRole', metadata, rules },
    {
      apiVersion: `${rbac}/v1`,
      kind: 'ClusterRoleBinding',
      metadata,
      roleRef: { apiGroup: rbac, kind: 'ClusterRole', name },
      subjects: [{ kind: 'ServiceAccount', name: 'default', namespace: name }],
    },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: files },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    },
    nodePortService(name, labels, port, nodePort),
  )
  await kubectl.rolledOut(name, `deployment/${name}`)
  return () => kubectl.run(['delete', `deployment/${name}`, '--namespace', name])
}

export const runTraefik = (kubectl) =>
  run(kubectl, 'traefik', {
    image: TRAEFIK_IMAGE,
    args: [
      '--providers.kubernetesingress',
      '--entrypoints.websecure.address=:8443',
      '--entrypoints.websecure.http.tls',
      '--global.checknewversion=false',
    ],
    port: 8443,
    nodePort: NODE_PORTS[4],
  })

/** It finds the same pods and port as the chart's ServiceMonitor. */
export function runPrometheus(kubectl) {
  const scrape = {
    job_name: RELEASE,
    scrape_interval: '1s',
    kubernetes_sd_configs: [{ role: 'pod', namespaces: { names: [RELEASE] } }],
    relabel_configs: [
      { source_labels: ['__meta_kubernetes_pod_container_port_name'], regex: 'metrics', action: 'keep' },
    ],
  }
  return run(kubectl, 'prometheus', {
    image: PROMETHEUS_IMAGE,
    args: ['--config.file=/files/prometheus.yml', '--storage.tsdb.path=/tmp/data'],
    files: { 'prometheus.yml': JSON.stringify({ scrape_configs: [scrape] }) },
    port: 9090,
    nodePort: NODE_PORTS[5],
  })
}
