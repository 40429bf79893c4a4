{{- if .Values.prePull.enabled }}
{{- $prePull := dict "root" . "component" "pre-pull" -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "agent.metadata" $prePull | nindent 2 }}
spec:
  updateStrategy:
    rollingUpdate: { maxUnavailable: 25% }
  selector:
    matchLabels:
      {{- include "agent.selector" $prePull | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "agent.selector" $prePull | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      {{- include "agent.podBasics" . | nindent 6 }}
      nodeSelector: {{ toJson .Values.prePull.nodeSelector }}
      tolerations: {{ toJson .Values.prePull.tolerations }}
      containers:
        # It goes on running, since the kubelet removes images that are not in use.
        - name: hold
          {{- include "agent.containerBasics" (dict "root" . "image" .Values.runtimeImage) | nindent 10 }}
          command: [tini, --, sleep, infinity]
          resources:
            requests: { cpu: 1m, memory: 8Mi }
            limits: { memory: 32Mi }
{{- end }}
