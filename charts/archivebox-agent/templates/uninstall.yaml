{{- define "uninstall.clusterRules" }}{{ end }}

{{- define "uninstall.servedRules" }}
- { apiGroups: [""], resources: [pods, services, configmaps], verbs: [list, delete] }
- { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, delete] }
- { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list, delete] }
- { apiGroups: [agent.archivebox.io], resources: [agentruntimes], verbs: [list] }
- { apiGroups: [agent.archivebox.io], resources: [agentruntimes/status], verbs: [patch] }
{{- end }}

{{- define "uninstall.ownRules" }}
- { apiGroups: [""], resources: [secrets], resourceNames: [{{ .Release.Name }}-key, {{ .Release.Name }}-webhook], verbs: [delete] }
- { apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ .Release.Name }}-controller], verbs: [delete] }
{{- end }}

{{- /* These exist only for the moment after `helm uninstall`. */}}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{ include "agent.rbac" (dict "root" . "component" "uninstall" "annotations" (merge (dict "helm.sh/hook-weight" "-1") $hook)) }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "agent.metadata" (dict "root" . "component" "uninstall" "annotations" $hook) | nindent 2 }}
spec:
  backoffLimit: 3
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: {{ .Release.Name }}-uninstall
      {{- include "agent.podBasics" . | nindent 6 }}
      nodeSelector: {{ toJson .Values.controller.nodeSelector }}
      tolerations: {{ toJson .Values.controller.tolerations }}
      containers:
        - name: uninstall
          {{- include "agent.containerBasics" (dict "root" . "image" .Values.image) | nindent 10 }}
          args: [uninstall.js]
          {{- include "agent.env" (dict "root" .) | nindent 10 }}
          resources: {{ toJson .Values.controller.resources }}
