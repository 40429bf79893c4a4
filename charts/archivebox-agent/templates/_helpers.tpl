{{- define "agent.selector" -}}
app.kubernetes.io/name: archivebox-agent
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .component }}
{{- end }}

{{/* Name, namespace and labels of a component's objects. Takes root and component; perhaps labels, annotations, and namespace or clusterScoped. */}}
{{- define "agent.metadata" -}}
name: {{ .root.Release.Name }}-{{ .component }}
{{- if not .clusterScoped }}
namespace: {{ .namespace | default .root.Release.Namespace | quote }}
{{- end }}
{{- with .annotations }}
annotations: {{ toJson . }}
{{- end }}
labels:
  {{- include "agent.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
  {{- range $name, $value := .labels }}
  {{ $name }}: {{ $value | quote }}
  {{- end }}
{{- end }}

{{/* Takes root and image. */}}
{{- define "agent.image" -}}
{{ .image.repository }}{{ if .image.digest }}@{{ .image.digest }}{{ else }}:{{ .image.tag | default .root.Chart.AppVersion }}{{ end }}
{{- end }}

{{/* What Pod Security "restricted" asks of a pod, and of a container. */}}
{{- define "agent.podBasics" -}}
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
securityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
{{- end }}

{{/* Takes root and image. */}}
{{- define "agent.containerBasics" -}}
image: {{ include "agent.image" . | quote }}
imagePullPolicy: {{ .image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* Takes root, and perhaps env (a map). */}}
{{- define "agent.env" -}}
{{- $common := dict "NAMESPACE" .root.Release.Namespace "RELEASE" .root.Release.Name "LOG_LEVEL" .root.Values.logLevel "WATCH_NAMESPACES" (toJson .root.Values.watchNamespaces) -}}
env:
  {{- range $name, $value := merge (.env | default dict) $common }}
  - { name: {{ $name }}, value: {{ $value | quote }} }
  {{- end }}
{{- end }}

{{/*
A component's ServiceAccount and roles. Takes root, component and perhaps annotations. The rules are the templates
<component>.servedRules, for where collections are; .ownRules, for the release's namespace; and .clusterRules.
*/}}
{{- define "agent.rbac" -}}
{{- $name := printf "%s-%s" .root.Release.Name .component }}
{{- $served := include (print .component ".servedRules") .root }}
{{- $cluster := include (print .component ".clusterRules") .root }}
{{- $roles := dict .root.Release.Namespace (include (print .component ".ownRules") .root) }}
{{- range .root.Values.watchNamespaces | uniq }}
{{- $_ := set $roles . (print (get $roles .) $served) }}
{{- else }}
{{- $cluster = print $cluster $served }}
{{- end }}
{{- if trim $cluster }}{{ $_ := set $roles "" $cluster }}{{ end -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "agent.metadata" . | nindent 2 }}
{{- range $namespace, $rules := $roles }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
{{- $scope := merge (dict "namespace" $namespace "clusterScoped" (empty $namespace)) $ }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- include "agent.metadata" $scope | nindent 2 }}
rules:
  {{- trim $rules | nindent 2 }}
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

{{/* A component's Deployment and disruption budget. Takes root, component, env (a map) and ports (a map). */}}
{{- define "agent.deployment" -}}
{{- $values := index .root.Values .component -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "agent.metadata" . | nindent 2 }}
spec:
  {{- if not ($values.autoscaling).enabled }}
  replicas: {{ $values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      {{- include "agent.selector" . | nindent 6 }}
  template:
    metadata:
      annotations: {{ toJson $values.podAnnotations }}
      labels:
        {{- include "agent.selector" . | nindent 8 }}
    spec:
      serviceAccountName: {{ .root.Release.Name }}-{{ .component }}
      {{- include "agent.podBasics" .root | nindent 6 }}
      nodeSelector: {{ toJson $values.nodeSelector }}
      tolerations: {{ toJson $values.tolerations }}
      priorityClassName: {{ $values.priorityClassName | quote }}
      # Time for a request that is held for a waking agent.
      terminationGracePeriodSeconds: 80
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "agent.selector" $ | nindent 14 }}
        {{- end }}
      containers:
        - name: {{ .component }}
          {{- include "agent.containerBasics" (dict "root" .root "image" .root.Values.image) | nindent 10 }}
          args: [{{ .component }}.js]
          {{- include "agent.env" . | nindent 10 }}
          ports:
            {{- range $name, $port := .ports }}
            - { name: {{ $name }}, containerPort: {{ $port }} }
            {{- end }}
            - { name: metrics, containerPort: 9090 }
          startupProbe: { httpGet: { path: /healthz, port: metrics }, periodSeconds: 1, failureThreshold: 120 }
          livenessProbe: { httpGet: { path: /healthz, port: metrics }, timeoutSeconds: 5, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /readyz, port: metrics }, periodSeconds: 2, timeoutSeconds: 5 }
          resources: {{ toJson $values.resources }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "agent.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "agent.selector" . | nindent 6 }}
{{- end }}
