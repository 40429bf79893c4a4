# Generated from crds/ by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: agentschedules.agent.archivebox.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: agent.archivebox.io
  scope: Namespaced
  names:
    kind: AgentSchedule
    plural: agentschedules
    singular: agentschedule
    categories:
      - archivebox
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Schedule
          type: string
          jsonPath: .spec.schedule
        - name: Zone
          type: string
          jsonPath: .spec.timeZone
        - name: State
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Last
          type: date
          jsonPath: .status.lastScheduleTime
        - name: Next
          type: string
          jsonPath: .status.nextScheduleTime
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
          description: Makes AgentTasks on a cron schedule.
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
                schedule:
                  type: string
                  maxLength: 256
                  description: Five cron fields, such as `30 3 * * *`, or a name such as `@daily`.
                timeZone:
                  default: UTC
                  description: A name such as `Europe/Berlin`.
                  type: string
                  maxLength: 64
                task:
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
                  required:
                    - runtime
                    - prompt
                  description: Each task, with the fields of [an AgentTask](agenttask.md#fields).
                concurrencyPolicy:
                  default: Forbid
                  description: "With an earlier task unfinished: start anyway, wait for it, or cancel it."
                  type: string
                  enum:
                    - Allow
                    - Forbid
                    - Replace
                startingDeadlineSeconds:
                  description: "A tick that is later than this is skipped. Default: none is."
                  type: integer
                  minimum: 10
                  maximum: 9007199254740991
                suspend:
                  default: false
                  description: Make no more tasks. Those that exist go on.
                  type: boolean
                successfulTasksHistoryLimit:
                  default: 10
                  description: How many tasks that succeeded are kept.
                  type: integer
                  minimum: 0
                  maximum: 1000
                failedTasksHistoryLimit:
                  default: 10
                  description: How many that failed or were cancelled are kept.
                  type: integer
                  minimum: 0
                  maximum: 1000
              required:
                - schedule
                - task
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                lastScheduleTime:
                  description: The last tick that made a task.
                  type: string
                  format: date-time
                lastSuccessfulTime:
                  description: When a task last succeeded.
                  type: string
                  format: date-time
                nextScheduleTime:
                  description: The next tick.
                  type: string
                  format: date-time
                active:
                  description: The names of its unfinished tasks.
                  type: array
                  items:
                    type: string
                conditions:
                  description: "`Ready`. See [its reasons](#reasons)."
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
            - rule: self.metadata.name.size() <= 240
              message: the name becomes part of its tasks' names, so it may have 240 characters
