# As ../ingress.yaml, for the Gateway API. Name your own Gateway, which ends TLS.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: { name: library }
spec:
  parentRefs: [{ name: public, namespace: gateways }]
  hostnames: [archive.example.org]
  rules:
    - matches:
        - path: { type: PathPrefix, value: /admin/agent }
        - path: { type: PathPrefix, value: /api/v1/agent }
      # No limit: streams stay open, and a provider's login is silent for as long as the person takes.
      timeouts: { request: 0s }
      backendRefs: [{ name: library-agent-gateway, port: 80 }]
    - backendRefs: [{ name: library, port: 5797 }]
