{{- $monitoring := dict "root" . "component" "metrics" }}
{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "agent.metadata" $monitoring | nindent 2 }}
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: archivebox-agent
    app.kubernetes.io/instance: {{ $.Release.Name | quote }}
  ports:
    - { name: metrics, port: 9090, targetPort: metrics }
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "agent.metadata" (merge (dict "labels" .labels) $monitoring) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "agent.selector" $monitoring | nindent 6 }}
  endpoints:
    - { port: metrics, interval: {{ .interval | quote }} }
{{- end }}
{{- end }}

{{- with .Values.monitoring.alerts }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "agent.metadata" (dict "root" $ "component" "alerts" "labels" .labels) | nindent 2 }}
spec:
  {{- $.Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- end }}

{{- with .Values.monitoring.dashboards }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "agent.metadata" (dict "root" $ "component" "dashboards" "labels" .labels) | nindent 2 }}
data:
  {{- ($.Files.Glob "files/dashboards/*.json").AsConfig | nindent 2 }}
{{- end }}
{{- end }}
