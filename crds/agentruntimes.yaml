# Generated from crds/ by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: agentruntimes.agent.archivebox.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: agent.archivebox.io
  scope: Namespaced
  names:
    kind: AgentRuntime
    plural: agentruntimes
    singular: agentruntime
    categories:
      - archivebox
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: State
          type: string
          jsonPath: .status.state
        - name: URL
          type: string
          jsonPath: .status.url
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.status=="False")].reason
        - name: ArchiveBox
          type: string
          jsonPath: .status.archivebox.version
          priority: 1
        - name: Awake for
          type: string
          jsonPath: .status.awakeFor
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: An OpenCode agent for one ArchiveBox collection.
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                archivebox:
                  type: object
                  properties:
                    service:
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      description: The Service in front of ArchiveBox, in this namespace. It must have a selector.
                    url:
                      description: "ArchiveBox's `BASE_URL`; only the fronted way needs it. Default: a literal `BASE_URL` in its pod spec."
                      type: string
                      maxLength: 300
                      x-kubernetes-validations:
                        - rule: self.trim().matches('^(?i)https?://([*][.])?([a-z0-9_]([-a-z0-9_.]*)|\\[[0-9a-f:]+\\])(:[0-9]{1,5})?/*$')
                          message: must be ArchiveBox's BASE_URL with its scheme and no path, such as https://archive.example.org
                    port:
                      description: "The Service's port for ArchiveBox. Default: its only port, else the one named `http`, else 5797."
                      type: integer
                      minimum: 1
                      maximum: 65535
                    container:
                      description: "ArchiveBox's container. Default: the one whose image or name is `archivebox`, else the one with the port."
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    dataDir:
                      description: "Where ArchiveBox sees the collection. Default: a literal `DATA_DIR` in its pod spec, else `/data`."
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: self.matches('^/+[^/]')
                          message: must be an absolute path other than /
                    claimName:
                      description: "The claim that holds the collection. Default: the volume at `dataDir`."
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    subPath:
                      description: "The collection's folder in that volume. Default: as ArchiveBox mounts it."
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: "!self.startsWith('/') && !self.matches('(^|/)[.][.](/|$)')"
                          message: must be a relative path without ".."
                    nestedMounts:
                      default: true
                      description: Whether the agent also gets the persistent volumes that ArchiveBox mounts below `dataDir`.
                      type: boolean
                    runAsUser:
                      description: "The agent's uid. Default: ArchiveBox's `runAsUser`, else its `PUID`, else what the bridge reports, else 911."
                      type: integer
                      minimum: 1
                      maximum: 2147483647
                    runAsGroup:
                      description: "The agent's gid. Default: ArchiveBox's `runAsGroup`, else its `PGID`, else what the bridge reports, else 911."
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    supplementalGroups:
                      description: "Default: ArchiveBox's `supplementalGroups` and `fsGroup`."
                      maxItems: 64
                      type: array
                      items:
                        type: integer
                        minimum: 0
                        maximum: 2147483647
                    seLinuxOptions:
                      description: "Default: ArchiveBox's."
                      type: object
                      properties:
                        user:
                          type: string
                        role:
                          type: string
                        type:
                          type: string
                        level:
                          type: string
                    nodeName:
                      description: "Of ArchiveBox's pods, follow only those on this node. Default: any node."
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    tolerations:
                      description: "As in a pod. Default: ArchiveBox's."
                      maxItems: 64
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            type: string
                          operator:
                            type: string
                            enum:
                              - Equal
                              - Exists
                          value:
                            type: string
                          effect:
                            type: string
                            enum:
                              - NoSchedule
                              - PreferNoSchedule
                              - NoExecute
                          tolerationSeconds:
                            type: integer
                            minimum: -9007199254740991
                            maximum: 9007199254740991
                    reverseProxy:
                      description: Set this where a reverse proxy logs users in to ArchiveBox.
                      type: object
                      properties:
                        trustedProxies:
                          minItems: 1
                          maxItems: 64
                          type: array
                          items:
                            type: string
                            maxLength: 64
                            x-kubernetes-validations:
                              - rule: isIP(self.trim()) || isCIDR(self.trim())
                                message: must be an IP address or a CIDR range, such as 10.0.4.0/24
                          description: Addresses or CIDR ranges from which the gateway believes the user header.
                        userHeader:
                          default: Remote-User
                          description: ArchiveBox's `REVERSE_PROXY_USER_HEADER`.
                          type: string
                          maxLength: 128
                          pattern: ^[A-Za-z0-9_-]+$
                      required:
                        - trustedProxies
                  required:
                    - service
                  description: The ArchiveBox to serve. Fields after `url` override what is discovered from its pod.
                frontDoor:
                  default: false
                  description: Pass every path that is not the agent's on to ArchiveBox.
                  type: boolean
                suspend:
                  default: false
                  description: Stop the agent. Its sessions and logins stay.
                  type: boolean
                idleTimeout:
                  default: 15m
                  description: How long the agent stays awake with nothing to do. `0s` is for ever.
                  type: string
                  maxLength: 32
                  x-kubernetes-validations:
                    - rule: self.matches('^(?i) *([0-9]{1,6}([.][0-9]+)? *[smhd] *)+$')
                      message: must be a duration in s, m, h or d, such as 90s or 1h30m
                restartDeadline:
                  default: 1h
                  description: How long a change or an upgrade waits for the agent's work in progress. `0s` is for ever.
                  type: string
                  maxLength: 32
                  x-kubernetes-validations:
                    - rule: self.matches('^(?i) *([0-9]{1,6}([.][0-9]+)? *[smhd] *)+$')
                      message: must be a duration in s, m, h or d, such as 90s or 1h30m
                maxConcurrentTasks:
                  default: 2
                  description: How many tasks run at a time. Those that wait for input do not count.
                  type: integer
                  minimum: 1
                  maximum: 50
                maxQueuedTasks:
                  default: 1000
                  description: With this many tasks waiting, intake answers 429.
                  type: integer
                  minimum: 1
                  maximum: 10000
                budget:
                  description: "[Limits on tasks](agenttask.md#budgets). What people do in chat is not counted."
                  type: object
                  properties:
                    perTask:
                      description: The most that one task may use.
                      type: object
                      properties:
                        cost:
                          description: In US dollars, as OpenCode reckons them. Some models report none.
                          type: number
                          minimum: 0
                        tokens:
                          description: Input, output, reasoning and cached tokens together.
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                    perDay:
                      description: The most that all tasks together may use from one midnight UTC to the next.
                      type: object
                      properties:
                        cost:
                          description: In US dollars, as OpenCode reckons them. Some models report none.
                          type: number
                          minimum: 0
                        tokens:
                          description: Input, output, reasoning and cached tokens together.
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                taskHistory:
                  description: When finished tasks from intake or a schedule are deleted. Their sessions stay.
                  type: object
                  properties:
                    maxAge:
                      default: 7d
                      description: How long after its end each is kept. `0s` is for ever.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^(?i) *([0-9]{1,6}([.][0-9]+)? *[smhd] *)+$')
                          message: must be a duration in s, m, h or d, such as 90s or 1h30m
                    maxCount:
                      default: 500
                      description: How many are kept.
                      type: integer
                      minimum: 1
                      maximum: 10000
                env:
                  description: Variables for the agent, as in a container, such as a provider key from a Secret.
                  maxItems: 128
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                        x-kubernetes-validations:
                          - rule: "!self.matches('^(HOME|GIT_DIR|XDG_(CONFIG|DATA|STATE|CACHE)_HOME|ARCHIVEBOX_AGENT_.*|OPENCODE_(SERVER_.*|CONFIG_CONTENT))$')"
                            message: is set by the runtime itself; put OpenCode settings in spec.opencode.config
                      value:
                        type: string
                        maxLength: 16384
                      valueFrom:
                        type: object
                        properties:
                          secretKeyRef:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              key:
                                type: string
                                minLength: 1
                                maxLength: 253
                              optional:
                                type: boolean
                            required:
                              - name
                              - key
                          configMapKeyRef:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              key:
                                type: string
                                minLength: 1
                                maxLength: 253
                              optional:
                                type: boolean
                            required:
                              - name
                              - key
                        x-kubernetes-validations:
                          - rule: has(self.secretKeyRef) != has(self.configMapKeyRef)
                            message: set one of secretKeyRef and configMapKeyRef
                    required:
                      - name
                    x-kubernetes-validations:
                      - rule: "!has(self.value) || !has(self.valueFrom)"
                        message: set value or valueFrom, not both
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                envFrom:
                  description: Secrets and ConfigMaps whose keys all become variables, as in a container.
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      prefix:
                        type: string
                        maxLength: 63
                      secretRef:
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          optional:
                            type: boolean
                        required:
                          - name
                      configMapRef:
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          optional:
                            type: boolean
                        required:
                          - name
                    x-kubernetes-validations:
                      - rule: has(self.secretRef) != has(self.configMapRef)
                        message: set one of secretRef and configMapRef
                opencode:
                  description: How OpenCode is set up.
                  type: object
                  properties:
                    config:
                      description: OpenCode's own configuration. It outranks the files in the state folder.
                      type: object
                      properties:
                        snapshot:
                          type: boolean
                          x-kubernetes-validations:
                            - rule: "!self"
                              message: checkpoints would copy the whole collection, so they stay off
                        share:
                          type: string
                          enum:
                            - manual
                            - auto
                            - disabled
                        instructions:
                          type: array
                          items:
                            type: string
                        plugin:
                          type: array
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-preserve-unknown-fields: true
                    allowKeylessProvider:
                      default: false
                      description: Offer OpenCode's hosted free models, which need no key. Prompts and files then go to their operators.
                      type: boolean
                    allowSharing:
                      default: false
                      description: Leave OpenCode's `share` setting to its configuration. The pinned OpenCode publishes no session either way.
                      type: boolean
                  x-kubernetes-validations:
                    - rule: self.allowSharing || !has(self.config) || !has(self.config.share) || self.config.share == 'disabled'
                      message: "config.share publishes sessions, so it also needs allowSharing: true"
                instructions:
                  description: Text added to the system prompt of every session.
                  type: string
                  maxLength: 65536
                resources:
                  description: "As in a container. Default: the chart's `runtimeResources`."
                  type: object
                  properties:
                    requests:
                      type: object
                      properties:
                        cpu:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          maxLength: 32
                        memory:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          maxLength: 32
                        ephemeral-storage:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          maxLength: 32
                    limits:
                      type: object
                      properties:
                        cpu:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          maxLength: 32
                        memory:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          maxLength: 32
                        ephemeral-storage:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          maxLength: 32
                  x-kubernetes-validations:
                    - rule: "!has(self.requests) || !has(self.limits) || !has(self.requests.cpu) || !has(self.limits.cpu) || !quantity(string(self.requests.cpu)).isGreaterThan(quantity(string(self.limits.cpu)))"
                      message: the cpu request is above its limit
                    - rule: "!has(self.requests) || !has(self.limits) || !has(self.requests.memory) || !has(self.limits.memory) || !quantity(string(self.requests.memory)).isGreaterThan(quantity(string(self.limits.memory)))"
                      message: the memory request is above its limit
                network:
                  description: "[The agent's network](install.md#network)."
                  type: object
                  properties:
                    egress:
                      description: "More that it may reach, as in a NetworkPolicy: a model in the cluster, say, or a private proxy."
                      maxItems: 64
                      type: array
                      items:
                        type: object
                        properties:
                          to:
                            type: array
                            items:
                              type: object
                              properties:
                                ipBlock:
                                  type: object
                                  properties:
                                    cidr:
                                      type: string
                                    except:
                                      type: array
                                      items:
                                        type: string
                                  required:
                                    - cidr
                                namespaceSelector:
                                  type: object
                                  properties:
                                    matchLabels:
                                      type: object
                                      additionalProperties:
                                        type: string
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                        required:
                                          - key
                                          - operator
                                podSelector:
                                  type: object
                                  properties:
                                    matchLabels:
                                      type: object
                                      additionalProperties:
                                        type: string
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                        required:
                                          - key
                                          - operator
                          ports:
                            type: array
                            items:
                              type: object
                              properties:
                                protocol:
                                  type: string
                                  enum:
                                    - TCP
                                    - UDP
                                    - SCTP
                                port:
                                  x-kubernetes-int-or-string: true
                                endPort:
                                  type: integer
                                  minimum: -9007199254740991
                                  maximum: 9007199254740991
                    proxy:
                      description: An outbound proxy.
                      type: object
                      properties:
                        url:
                          type: string
                          maxLength: 512
                          x-kubernetes-validations:
                            - rule: self.trim().matches('^(?i)https?://[^@/[:space:]]+/?$')
                              message: must be an http or https address with no password; for one, set HTTPS_PROXY in spec.env from a Secret
                          description: For HTTP and HTTPS.
                        except:
                          description: Hosts and `.domains` to reach directly, besides the cluster's own.
                          maxItems: 64
                          type: array
                          items:
                            type: string
                            maxLength: 253
                      required:
                        - url
                    caBundle:
                      description: The `name` of a ConfigMap, and its `key` (`ca.crt`), with PEM certificates to trust besides the system's.
                      type: object
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        key:
                          default: ca.crt
                          type: string
                          maxLength: 253
                          pattern: ^[-\w][-.\w]*$
                      required:
                        - name
                runtimeClassName:
                  description: A RuntimeClass for the agent's pod.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                image:
                  description: "A runtime image, built on this release's. Default: the chart's `runtimeImage`."
                  type: string
                  maxLength: 512
                  pattern: ^\S+$
                imagePullPolicy:
                  description: "Default: the chart's."
                  type: string
                  enum:
                    - Always
                    - IfNotPresent
                    - Never
                imagePullSecrets:
                  description: Secrets in this namespace for pulling the runtime image.
                  maxItems: 16
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    required:
                      - name
              required:
                - archivebox
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                state:
                  description: "`Waiting` means that something has to change first; the `Ready` condition says what."
                  type: string
                  enum:
                    - Waiting
                    - Starting
                    - Running
                    - Sleeping
                    - Suspended
                url:
                  description: The agent page.
                  type: string
                archivebox:
                  description: What was discovered.
                  type: object
                  properties:
                    port:
                      description: The Service's port.
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    version:
                      description: ArchiveBox's version, as the bridge last reported it.
                      type: string
                    uid:
                      description: The user that ArchiveBox's server runs as, likewise.
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    gid:
                      description: Its group.
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    baseUrl:
                      description: ArchiveBox's public origin.
                      type: string
                    subdomains:
                      description: Whether ArchiveBox serves its admin from the `admin.` subdomain.
                      type: boolean
                    dataDir:
                      description: The collection's path in both pods.
                      type: string
                awakeFor:
                  description: "[What keeps the agent awake](#sleep), as of the last half minute."
                  type: array
                  items:
                    type: string
                sleep:
                  description: Present while it sleeps. Removing it wakes the agent.
                  type: object
                  properties:
                    since:
                      type: string
                      format: date-time
                    generation:
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                  required:
                    - since
                restartPendingSince:
                  description: Since when a change has been waiting for work in progress.
                  type: string
                  format: date-time
                usage:
                  description: The `tokens` and `cost` of tasks on one `day`, and the `sessions` that are still being counted.
                  type: object
                  properties:
                    day:
                      type: string
                    tokens:
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    cost:
                      type: number
                    sessions:
                      type: array
                      items:
                        type: object
                        properties:
                          id:
                            type: string
                          tokens:
                            type: integer
                            minimum: -9007199254740991
                            maximum: 9007199254740991
                          cost:
                            type: number
                        required:
                          - id
                          - tokens
                          - cost
                  required:
                    - day
                    - tokens
                    - cost
                    - sessions
                passwordDigest:
                  description: A keyed digest of `opencode/server_password`, for the adopted way.
                  type: string
                conditions:
                  description: "`Ready`, `BridgeConnected` and `Fronted`; and `StateFolderShared`, only while that is false."
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
          x-kubernetes-validations:
            - rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,47}[a-z0-9])?$')
              message: the name becomes part of a Service's name, so it must start with a letter, have no dots and be at most 49 characters long
