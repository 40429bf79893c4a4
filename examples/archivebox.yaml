# ArchiveBox as a cluster administrator might run it, with the agent switched on.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: library }
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 10Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: library }
spec:
  strategy: { type: Recreate }
  selector: { matchLabels: { app: library } }
  template:
    metadata:
      labels: { app: library, agent.archivebox.io/runtime: library }
    spec:
      containers:
        - name: archivebox
          image: archivebox/archivebox:0.9.74rc408
          env:
            - { name: BASE_URL, value: 'https://archive.example.org' }
          ports: [{ name: http, containerPort: 5797 }]
          readinessProbe: { httpGet: { path: /health/, port: http } }
          volumeMounts: [{ name: data, mountPath: /data }]
      volumes:
        - { name: data, persistentVolumeClaim: { claimName: library } }
---
apiVersion: v1
kind: Service
metadata: { name: library }
spec:
  selector: { app: library }
  ports: [{ name: http, port: 5797, targetPort: http }]
