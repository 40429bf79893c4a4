apiVersion: agent.archivebox.io/v1alpha1
kind: AgentSchedule
metadata: { name: retry-failures }
spec:
  schedule: 30 3 * * *
  timeZone: Europe/Berlin
  task:
    runtime: library
    prompt: Retry yesterday's failed captures, and list those that fail again.
    budget: { tokens: 2000000 }
