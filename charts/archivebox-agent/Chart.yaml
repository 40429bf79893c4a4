apiVersion: v2
name: archivebox-agent
description: Runs ArchiveBox's AI agent on Kubernetes, with one isolated OpenCode pod per collection.
type: application
version: 0.2.1
appVersion: 0.2.1
# The CRDs use CEL's IP address functions.
kubeVersion: '>=1.31.0-0'
