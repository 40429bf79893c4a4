apiVersion: agent.archivebox.io/v1alpha1
kind: AgentTask
metadata: { name: count-failures }
spec:
  runtime: library
  prompt: How many captures failed this week, and what were the three most common causes?
  timeout: 15m
  budget: { cost: 0.5 }
