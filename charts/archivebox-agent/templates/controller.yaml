{{- define "controller.servedRules" }}
- { apiGroups: [agent.archivebox.io], resources: [agentruntimes, agentschedules], verbs: [get, list, watch] }
- { apiGroups: [agent.archivebox.io], resources: [agentruntimes/status, agentschedules/status], verbs: [patch] }
- { apiGroups: [agent.archivebox.io], resources: [agenttasks], verbs: [list, watch, create, patch, delete] }
- { apiGroups: [agent.archivebox.io], resources: [agenttasks/status], verbs: [update] }
- { apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, patch, delete] }
# Where owner references are enforced, setting one on an existing object takes the right to delete it.
- { apiGroups: [""], resources: [services, configmaps], verbs: [get, list, watch, create, patch, delete] }
- { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list, watch, create, patch, delete] }
- { apiGroups: [""], resources: [secrets], verbs: [create] }
- { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list, watch, create, patch, delete] }
- { apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get] }
- { apiGroups: [""], resources: [limitranges], verbs: [list] }
- { apiGroups: [""], resources: [events], verbs: [create] }
{{- end }}

{{- define "controller.clusterRules" }}
- { apiGroups: [""], resources: [namespaces], verbs: [get] }
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations]
  resourceNames: [{{ .Release.Name }}-webhook]
  verbs: [get, list, watch, update]
{{- end }}

{{- define "controller.ownRules" }}
- { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update] }
- { apiGroups: [""], resources: [configmaps], resourceNames: [{{ .Release.Name }}-hosts], verbs: [get, list, watch, update] }
- { apiGroups: [""], resources: [configmaps, secrets], verbs: [create] }
- { apiGroups: [""], resources: [services], verbs: [list, watch] }
- { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
- { apiGroups: [""], resources: [secrets], resourceNames: [{{ .Release.Name }}-key], verbs: [get, list, watch] }
- { apiGroups: [""], resources: [secrets], resourceNames: [{{ .Release.Name }}-webhook], verbs: [get, list, watch, patch] }
{{- end }}

{{- $controller := dict "root" . "component" "controller" }}
{{- $env := dict
  "RUNTIME_IMAGE" (include "agent.image" (dict "root" . "image" .Values.runtimeImage))
  "RUNTIME_PULL_POLICY" .Values.runtimeImage.pullPolicy
  "STARTS_PER_SECOND" .Values.controller.startsPerSecond
  "NETWORK_POLICY" (toJson .Values.agentNetworkPolicy)
  "RUNTIME_RESOURCES" (toJson (.Values.runtimeResources | default dict)) }}
{{ include "agent.rbac" $controller }}
---
{{ include "agent.deployment" (merge (dict "env" $env "ports" (dict "webhook" 9443)) $controller) }}
