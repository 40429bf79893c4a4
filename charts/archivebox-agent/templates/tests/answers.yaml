{{- $hook := dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" -}}
apiVersion: v1
kind: Pod
metadata:
  {{- include "agent.metadata" (dict "root" . "component" "test" "annotations" $hook) | nindent 2 }}
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  {{- include "agent.podBasics" . | nindent 2 }}
  nodeSelector: {{ toJson .Values.gateway.nodeSelector }}
  tolerations: {{ toJson .Values.gateway.tolerations }}
  containers:
    - name: test
      {{- include "agent.containerBasics" (dict "root" . "image" .Values.image) | nindent 6 }}
      resources: {{ toJson .Values.gateway.resources }}
      # The webhook has a certificate only once a leader has made one.
      args:
        - --input-type=module
        - --eval
        - |
          import { once } from 'node:events'
          import { connect } from 'node:tls'
          setTimeout(() => process.exit(1), 30_000).unref()
          const { version } = await (await fetch('http://{{ .Release.Name }}-gateway:4096/global/health')).json()
          console.log(`The gateway answers, for OpenCode ${version}.`)
          const webhook = connect({ host: '{{ .Release.Name }}-webhook', port: 443, rejectUnauthorized: false })
          await once(webhook, 'secureConnect')
          console.log(`The webhook answers, with a certificate until ${webhook.getPeerCertificate().valid_to}.`)
          webhook.destroy()
