// What an administrator runs beside the operator: Traefik and Prometheus, each in a namespace of its own.
import { NODE_PORTS } from '../../testbed/node.ts'
import { RELEASE } from '../../testbed/operator.ts'
import { runServer } from '../../testbed/server.ts'

export const TRAEFIK_IMAGE = 'traefik:v3.7.1'
export const PROMETHEUS_IMAGE = 'prom/prometheus:v2.34.0'

/** Both find their targets through the API server. Gives the function that stops it. */
async function run(kubectl, name, server) {
  const metadata = { name }
  const rbac = 'rbac.authorization.k8s.io'
  const rules = [
    {
      apiGroups: ['', 'discovery.k8s.io', 'networking.k8s.io'],
      resources: ['pods', 'nodes', 'services', 'secrets', 'endpointslices', 'ingresses', 'ingressclasses'],
      verbs: ['get', 'list', 'watch'],
    },
  ]
  await kubectl.apply(
    'default',
    { apiVersion: `${rbac}/v1`, kind: 'ClusterRole', metadata, rules },
    {
      apiVersion: `${rbac}/v1`,
      kind: 'ClusterRoleBinding',
      metadata,
      roleRef: { apiGroup: rbac, kind: 'ClusterRole', name },
      subjects: [{ kind: 'ServiceAccount', name: 'default', namespace: name }],
    },
  )
  await runServer(kubectl, name, server)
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
    nodePort: NODE_PORTS.traefik,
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
    nodePort: NODE_PORTS.prometheus,
  })
}
