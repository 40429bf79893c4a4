# The controller's and gateway's image, from docker/operator.Dockerfile.
image:
  repository: archivebox-agent/operator
  # Empty means the chart's appVersion.
  tag: ''
  # Such as sha256:0a1b... It outranks the tag.
  digest: ''
  pullPolicy: IfNotPresent
# Secrets in the release's namespace, as { name: ... }. An AgentRuntime names its own for the runtime image.
imagePullSecrets: []

# The agent pods' image, from docker/runtime.Dockerfile.
runtimeImage:
  repository: archivebox-agent/runtime
  tag: ''
  digest: ''
  pullPolicy: IfNotPresent
# For an AgentRuntime that has no spec.resources. OpenCode idles at 250 MB and peaks near 1 GB.
runtimeResources:
  requests: { cpu: 50m, memory: 512Mi }
  limits: { memory: 2Gi }
# Keeps the runtime image on nodes, so that no agent waits for a pull when it wakes.
prePull:
  enabled: false
  nodeSelector: {}
  tolerations: []

# Serve only these namespaces, with Roles in each instead of rights across the cluster. Empty means all.
watchNamespaces: []

# The NetworkPolicy that the controller gives each agent pod.
agentNetworkPolicy:
  enabled: true
  # Ranges that look public and are yours, such as pods' or nodes' global IPv6 addresses. Agents cannot reach them.
  privateRanges: []

# debug, info, warn or error.
logLevel: info

controller:
  # One leads; the others stand by. All serve the webhook.
  replicas: 2
  # How many agent pods may be started each second, across the fleet.
  startsPerSecond: 25
  resources:
    requests: { cpu: 20m, memory: 128Mi }
    limits: { memory: 512Mi }
  nodeSelector: {}
  tolerations: []
  priorityClassName: ''
  podAnnotations: {}

gateway:
  replicas: 2
  # With this on, `replicas` is the least that there are.
  autoscaling:
    enabled: false
    maxReplicas: 10
    # Of one core, for each replica.
    targetCpu: 500m
  # How long OpenCode may take to begin or go on with a reply. Event streams and provider logins are exempt.
  requestTimeoutSeconds: 120
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 512Mi }
  nodeSelector: {}
  tolerations: []
  priorityClassName: ''
  podAnnotations: {}

# docs/monitoring.md describes each. `labels` are for whatever selects them.
monitoring:
  # These two take the Prometheus Operator's CRDs.
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  alerts:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboards:
    enabled: false
    labels: { grafana_dashboard: '1' }
