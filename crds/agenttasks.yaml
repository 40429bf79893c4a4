# Generated from crds/ by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: agenttasks.agent.archivebox.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: agent.archivebox.io
  scope: Namespaced
  names:
    kind: AgentTask
    plural: agenttasks
    singular: agenttask
    categories:
      - archivebox
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Runtime
          type: string
          jsonPath: .spec.runtime
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Reason
          type: string
          jsonPath: .status.reason
        - name: Tokens
          type: integer
          jsonPath: .status.tokens
        - name: Cost
          type: number
          jsonPath: .status.cost
        - name: By
          type: string
          jsonPath: .status.requestedBy
          priority: 1
        - name: Session
          type: string
          jsonPath: .status.sessionUrl
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: One prompt for a collection's agent, run to a recorded end.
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
                runtime:
                  type: string
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  description: The AgentRuntime to run on, in this namespace. The task waits until it exists.
                prompt:
                  type: string
                  maxLength: 32768
                  pattern: \S
                  description: What the agent is to do.
                snapshot:
                  description: The UUID of the snapshot that the task is about. Its URL, title, crawl and tags go into the prompt.
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: self.matches('^(?i)[[:space:]]*(urn:)?(uuid:)?[{]?([0-9a-f]-?){32}[}]?[[:space:]]*$')
                      message: must be a snapshot's UUID
                model:
                  description: "As `provider/model`. Default: OpenCode's."
                  type: string
                  maxLength: 256
                  x-kubernetes-validations:
                    - rule: self.trim().matches('^[^/]+/.+$')
                      message: must be provider/model, such as openai/gpt-5
                timeout:
                  default: 1h
                  description: How long it may take from its start, waiting for input included. `0s` is for ever.
                  type: string
                  maxLength: 32
                  x-kubernetes-validations:
                    - rule: self.matches('^(?i) *([0-9]{1,6}([.][0-9]+)? *[smhd] *)+$')
                      message: must be a duration in s, m, h or d, such as 90s or 1h30m
                budget:
                  description: The most that it may use. The runtime's `budget.perTask` applies as well.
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
                snapshotData:
                  description: "That snapshot's details, as intake found them. Default: they are looked up at the start."
                  type: object
                  properties:
                    url:
                      type: string
                      maxLength: 8192
                    title:
                      type: string
                      maxLength: 1024
                    crawlId:
                      type: string
                      maxLength: 64
                    tags:
                      type: string
                      maxLength: 4096
                  required:
                    - url
                cancel:
                  default: false
                  description: Set it to stop the task. No other field can change.
                  type: boolean
              required:
                - runtime
                - prompt
              x-kubernetes-validations:
                - rule: "has(self.runtime) ? has(oldSelf.runtime) && self.runtime == oldSelf.runtime : !has(oldSelf.runtime)"
                  message: runtime cannot change; make another task
                - rule: "has(self.prompt) ? has(oldSelf.prompt) && self.prompt == oldSelf.prompt : !has(oldSelf.prompt)"
                  message: prompt cannot change; make another task
                - rule: "has(self.snapshot) ? has(oldSelf.snapshot) && self.snapshot == oldSelf.snapshot : !has(oldSelf.snapshot)"
                  message: snapshot cannot change; make another task
                - rule: "has(self.model) ? has(oldSelf.model) && self.model == oldSelf.model : !has(oldSelf.model)"
                  message: model cannot change; make another task
                - rule: "has(self.timeout) ? has(oldSelf.timeout) && self.timeout == oldSelf.timeout : !has(oldSelf.timeout)"
                  message: timeout cannot change; make another task
                - rule: "has(self.budget) ? has(oldSelf.budget) && self.budget == oldSelf.budget : !has(oldSelf.budget)"
                  message: budget cannot change; make another task
                - rule: "has(self.snapshotData) ? has(oldSelf.snapshotData) && self.snapshotData == oldSelf.snapshotData : !has(oldSelf.snapshotData)"
                  message: snapshotData cannot change; make another task
                - rule: self.cancel || !oldSelf.cancel
                  message: a cancellation cannot be taken back; make another task
            status:
              type: object
              properties:
                phase:
                  description: The last three are final.
                  type: string
                  enum:
                    - Pending
                    - Running
                    - NeedsInput
                    - Succeeded
                    - Failed
                    - Cancelled
                reason:
                  description: Why it is in that phase, in a word. See [the list](#reasons).
                  type: string
                message:
                  description: The same for a person, with what to do.
                  type: string
                requestedBy:
                  description: The ArchiveBox user, the schedule, or the Kubernetes client that made it.
                  type: string
                startTime:
                  description: When it left the queue.
                  type: string
                  format: date-time
                completionTime:
                  description: When it reached its final phase.
                  type: string
                  format: date-time
                sessionId:
                  description: Its session in OpenCode, known before it starts.
                  type: string
                sessionUrl:
                  description: That session on the agent page.
                  type: string
                result:
                  description: The final answer, cut to 8000 characters. The session has all of it.
                  type: string
                tokens:
                  description: Input, output, reasoning and cached tokens so far, with those of its subagents.
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                cost:
                  description: Likewise in US dollars, as OpenCode reckons it.
                  type: number
                interruptions:
                  description: How often it has been told to go on.
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                sequence:
                  description: Orders the tasks that were made within one second.
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                messageId:
                  description: The prompt or the latest go-on message. It is recorded before it is sent.
                  type: string
                deliveredId:
                  description: The latest of those that has been seen in the session.
                  type: string
                conditions:
                  description: "`Finished` and `Succeeded`, for `kubectl wait`."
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
