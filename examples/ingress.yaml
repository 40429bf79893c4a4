# The agent's two paths go to the gateway, and all else to ArchiveBox.
# Where ArchiveBox uses subdomains, put the first on admin.<host> and the second on api.<host>.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: library }
spec:
  tls: [{ hosts: [archive.example.org], secretName: library-tls }]
  rules:
    - host: archive.example.org
      http:
        paths:
          - path: /admin/agent
            pathType: Prefix
            backend: { service: { name: library-agent-gateway, port: { name: http } } }
          - path: /api/v1/agent/
            pathType: Prefix
            backend: { service: { name: library-agent-gateway, port: { name: http } } }
          - path: /
            pathType: Prefix
            backend: { service: { name: library, port: { name: http } } }
