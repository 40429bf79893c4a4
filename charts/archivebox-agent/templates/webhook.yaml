{{- $webhook := dict "root" . "component" "webhook" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "agent.metadata" $webhook | nindent 2 }}
spec:
  selector:
    {{- include "agent.selector" (dict "root" . "component" "controller") | nindent 4 }}
  ports:
    - { name: https, port: 443, targetPort: webhook }
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "agent.metadata" (merge (dict "clusterScoped" true) $webhook) | nindent 2 }}
webhooks:
  - name: bridge.agent.archivebox.io
    # The controller fills in caBundle, and renews it.
    clientConfig:
      service: { name: {{ .Release.Name }}-webhook, namespace: {{ .Release.Namespace | quote }}, path: /inject, port: 443 }
    objectSelector:
      matchExpressions: [{ key: agent.archivebox.io/runtime, operator: Exists }]
    {{- with .Values.watchNamespaces }}
    namespaceSelector:
      matchExpressions: [{ key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }} }]
    {{- end }}
    rules:
      - { apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced }
    # ArchiveBox starts whatever becomes of the operator.
    failurePolicy: Ignore
    timeoutSeconds: 2
    sideEffects: None
    admissionReviewVersions: [v1]
