groups:
  - name: archivebox-agent
    rules:
      - alert: ArchiveBoxAgentNoLeader
        expr: absent(archivebox_agent_leader == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No controller leads, so no agent wakes and no task runs.
          runbook: Look at the controller's pods and log. They need the API server, and their Lease. Accepted tasks wait.
      - alert: ArchiveBoxAgentNoGateway
        expr: absent(archivebox_agent_open_exchanges)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No gateway is up, so nobody reaches an agent and no task is accepted.
          runbook: Look at the gateway's pods and log. A replica becomes ready once it has read the API server.
      - alert: ArchiveBoxAgentNotReady
        expr: max by (runtime) (archivebox_agent_runtime_condition{condition="Ready", reason!="Suspended"}) == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The agent of {{ $labels.runtime }} cannot start.
          runbook: Run kubectl describe agentruntime. The Ready condition and the Events name the cause and the fix.
      - alert: ArchiveBoxAgentBridgeMissing
        expr: >-
          max by (runtime) (archivebox_agent_runtime_condition{condition="BridgeConnected"}) == 0
          and max by (runtime) (archivebox_agent_runtime_condition{condition="Ready"}) == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The agent of {{ $labels.runtime }} has no CLI and no browsers.
          runbook: Run kubectl describe agentruntime. The BridgeConnected message ends in the command that mends it.
      - alert: ArchiveBoxAgentTaskNeedsInput
        expr: max by (runtime) (archivebox_agent_tasks{phase="NeedsInput"}) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A task of {{ $labels.runtime }} is waiting for a person.
          runbook: Open Tasks on that collection's agent page, and answer or cancel it. It fails at its timeout.
      - alert: ArchiveBoxAgentTasksFailing
        expr: sum by (runtime) (increase(archivebox_agent_tasks_finished_total{phase="Failed"}[1h])) >= 3
        labels: { severity: warning }
        annotations:
          summary: Several tasks of {{ $labels.runtime }} have failed within an hour.
          runbook: Run kubectl get agenttask -o wide. A provider's expired key is the usual cause. Then retry them on the page.
      - alert: ArchiveBoxAgentDailyBudgetSpent
        expr: max by (runtime) (archivebox_agent_daily_budget_spent) == 1
        labels: { severity: info }
        annotations:
          summary: The tasks of {{ $labels.runtime }} have used their daily budget.
          runbook: Queued tasks start after midnight UTC. To start them now, raise the runtime's spec.budget.perDay.
      - alert: ArchiveBoxAgentRequestsFailing
        expr: >-
          sum(rate(archivebox_agent_request_duration_seconds_count{code="5xx"}[5m]))
          / sum(rate(archivebox_agent_request_duration_seconds_count[5m])) > 0.1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Over a tenth of the gateway's requests fail.
          runbook: The gateway's log names the runtime and the cause of each. Check that ArchiveBox, and network policies.
      - alert: ArchiveBoxAgentReconcilesFailing
        expr: sum by (kind) (rate(archivebox_agent_reconcile_duration_seconds_count{result="error"}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The controller keeps failing to reconcile a {{ $labels.kind }}.
          runbook: Search the leader's log for "reconcile failed". Check the API server, and the chart's roles.
