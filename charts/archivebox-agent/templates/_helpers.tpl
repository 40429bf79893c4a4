{{- define "agent.selector" -}}
app.kubernetes.io/name: archivebox-agent
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .component }}
{{- end }}

{{/* Name, namespace and labels of a component's objects. Takes root and component. */}}
{{- define "agent.metadata" -}}
name: {{ .root.Release.Name }}-{{ .component }}
{{- if not .clusterScoped }}
namespace: {{ .root.Release.Namespace | quote }}
{{- end }}
labels:
  {{- include "agent.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end }}

{{/* Takes root and image. */}}
{{- define "agent.image" -}}
{{ .image.repository }}:{{ .image.tag | default .root.Chart.AppVersion }}
{{- end }}

{{/* A component's ServiceAccount and roles. Takes root, component, clusterRules and ownRules. */}}
{{- define "agent.rbac" -}}
{{- $name := printf "%s-%s" .root.Release.Name .component -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "agent.metadata" . | nindent 2 }}
{{- range $kind, $rules := dict "ClusterRole" .clusterRules "Role" .ownRules }}
{{- $scope := dict "root" $.root "component" $.component "clusterScoped" (eq $kind "ClusterRole") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- include "agent.metadata" $scope | nindent 2 }}
rules:
  {{- include $rules $.root | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- include "agent.metadata" $scope | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.root.Release.Namespace | quote }} }
{{- end }}
{{- end }}

{{/* A component's Deployment. Takes root, component, env (a map) and ports (a map). */}}
{{- define "agent.deployment" -}}
{{- $values := index .root.Values .component -}}
{{- $common := dict "NAMESPACE" .root.Release.Namespace "RELEASE" .root.Release.Name "LOG_LEVEL" .root.Values.logLevel -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "agent.metadata" . | nindent 2 }}
spec:
  replicas: {{ $values.replicas }}
  selector:
    matchLabels:
      {{- include "agent.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "agent.selector" . | nindent 8 }}
    spec:
      serviceAccountName: {{ .root.Release.Name }}-{{ .component }}
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .root.Values.imagePullSecrets }}
      nodeSelector: {{ toJson $values.nodeSelector }}
      tolerations: {{ toJson $values.tolerations }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: {{ .component }}
          image: {{ include "agent.image" (dict "root" .root "image" .root.Values.image) | quote }}
          imagePullPolicy: {{ .root.Values.image.pullPolicy }}
          args: [{{ .component }}.js]
          env:
            {{- range $name, $value := merge .env $common }}
            - { name: {{ $name }}, value: {{ $value | quote }} }
            {{- end }}
          ports:
            {{- range $name, $port := .ports }}
            - { name: {{ $name }}, containerPort: {{ $port }} }
            {{- end }}
            - { name: metrics, containerPort: 9090 }
          startupProbe: { httpGet: { path: /healthz, port: metrics }, periodSeconds: 1, failureThreshold: 120 }
          livenessProbe: { httpGet: { path: /healthz, port: metrics }, timeoutSeconds: 5, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /readyz, port: metrics }, periodSeconds: 2, timeoutSeconds: 5 }
          resources: {{ toJson $values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
{{- end }}
