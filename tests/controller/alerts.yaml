# For each alert, series that are healthy for half an hour and then show its fault. Values are a minute apart.
ArchiveBoxAgentNoLeader:
  leader{pod="a"}: 1+0x30 0+0x30
  leader{pod="b"}: 0+0x60
ArchiveBoxAgentNoGateway:
  open_exchanges{kind="events"}: 0+0x30 stale
ArchiveBoxAgentNotReady:
  runtime_condition{runtime="a/a", condition="Ready", reason="Suspended"}: 0+0x60
  runtime_condition{runtime="b/b", condition="Ready", reason="Sleeping"}: 1+0x30 stale
  runtime_condition{runtime="b/b", condition="Ready", reason="HostTaken"}: _x31 0+0x30
ArchiveBoxAgentBridgeMissing:
  runtime_condition{runtime="a/a", condition="Ready", reason="ArchiveBoxNotRunning"}: 0+0x60
  runtime_condition{runtime="a/a", condition="BridgeConnected", reason="ArchiveBoxNotRunning"}: 0+0x60
  runtime_condition{runtime="b/b", condition="Ready", reason="Sleeping"}: 1+0x60
  runtime_condition{runtime="b/b", condition="BridgeConnected", reason="NotInjected"}: _x31 0+0x30
ArchiveBoxAgentTaskNeedsInput:
  tasks{runtime="a/a", phase="Running"}: 2+0x60
  tasks{runtime="a/a", phase="NeedsInput"}: 0+0x25 1+0x35
ArchiveBoxAgentTasksFailing:
  tasks_finished_total{runtime="a/a", phase="Succeeded"}: 0+1x60
  tasks_finished_total{runtime="a/a", phase="Failed"}: 0+0x15 1+0x15 1+1x30
ArchiveBoxAgentDailyBudgetSpent:
  daily_budget_spent{runtime="a/a"}: 0+0x30 1+0x30
ArchiveBoxAgentRequestsFailing:
  request_duration_seconds_count{code="2xx"}: 0+100x60
  request_duration_seconds_count{code="5xx"}: 0+1x30 30+50x30
ArchiveBoxAgentReconcilesFailing:
  reconcile_duration_seconds_count{kind="runtime", result="done"}: 0+10x60
  reconcile_duration_seconds_count{kind="runtime", result="error"}: 0+0x5 1+0x25 1+1x30
