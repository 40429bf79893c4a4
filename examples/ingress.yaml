# The agent's two paths go to the gateway, and all else to ArchiveBox.
# Where ArchiveBox uses subdomains, put the first on admin.<host> and the second on api.<host>.
#
# Streams have heartbeats, but a provider's login is one silent request for as long as the person takes.
# Traefik sets no limit on that. The annotations lift those of ingress-nginx and HAProxy.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: library
  annotations:
    nginx.ingress.kubernetes.io/proxy-read-timeout: '3600'
    nginx.ingress.kubernetes.io/proxy-send-timeout: '3600'
    nginx.ingress.kubernetes.io/proxy-body-size: '0'
    haproxy.org/timeout-server: 1h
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
