apiVersion: agent.archivebox.io/v1alpha1
kind: AgentRuntime
metadata: { name: library }
spec:
  archivebox: { service: library, url: https://archive.example.org }
