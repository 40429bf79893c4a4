# The controller's and gateway's image, from docker/operator.Dockerfile. An empty tag means the chart's appVersion.
image:
  repository: archivebox-agent/operator
  tag: ''
  pullPolicy: IfNotPresent
# Secrets in the release's namespace, for that image. An AgentRuntime names its own for the runtime image.
imagePullSecrets: []

# The agent pods' image, from docker/runtime.Dockerfile.
runtimeImage:
  repository: archivebox-agent/runtime
  tag: ''
  pullPolicy: IfNotPresent
# For an AgentRuntime that has no spec.resources. OpenCode idles at 250 MB and peaks near 1 GB.
runtimeResources:
  requests: { cpu: 50m, memory: 512Mi }
  limits: { memory: 2Gi }

# debug, info, warn or error.
logLevel: info

controller:
  # One leads; the others stand by.
  replicas: 2
  resources:
    requests: { cpu: 20m, memory: 128Mi }
    limits: { memory: 512Mi }
  nodeSelector: {}
  tolerations: []

gateway:
  replicas: 2
  # How long OpenCode may take to begin or go on with a reply. Event streams and provider logins are exempt.
  requestTimeoutSeconds: 120
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 512Mi }
  nodeSelector: {}
  tolerations: []
