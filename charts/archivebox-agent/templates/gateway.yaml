{{- define "gateway.clusterRules" }}{{ end }}

{{- define "gateway.servedRules" }}
- { apiGroups: [agent.archivebox.io], resources: [agentruntimes], verbs: [list, watch] }
# To wake an agent.
- { apiGroups: [agent.archivebox.io], resources: [agentruntimes/status], verbs: [patch] }
- { apiGroups: [agent.archivebox.io], resources: [agenttasks], verbs: [get, list, watch, create, patch] }
- { apiGroups: [""], resources: [pods], verbs: [list, watch] }
{{- end }}

{{- define "gateway.ownRules" }}
- { apiGroups: [""], resources: [configmaps], resourceNames: [{{ .Release.Name }}-hosts], verbs: [list, watch] }
- { apiGroups: [""], resources: [secrets], resourceNames: [{{ .Release.Name }}-key], verbs: [list, watch] }
{{- end }}

{{- $gateway := dict "root" . "component" "gateway" }}
{{- $env := dict "REQUEST_TIMEOUT_SECONDS" .Values.gateway.requestTimeoutSeconds }}
{{ include "agent.rbac" $gateway }}
---
{{ include "agent.deployment" (merge (dict "env" $env "ports" (dict "http" 8080 "adopted" 4096)) $gateway) }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "agent.metadata" $gateway | nindent 2 }}
spec:
  selector:
    {{- include "agent.selector" $gateway | nindent 4 }}
  ports:
    - { name: http, port: 80, targetPort: http }
    - { name: adopted, port: 4096, targetPort: adopted }
{{- with .Values.gateway }}
{{- if .autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "agent.metadata" $gateway | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ $.Release.Name }}-gateway }
  minReplicas: {{ .replicas }}
  maxReplicas: {{ .autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: AverageValue, averageValue: {{ .autoscaling.targetCpu | quote }} } }
{{- end }}
{{- end }}
