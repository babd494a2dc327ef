# Three replicas on a PostgreSQL of your own. See ../hosting.md and ../postgresql.md.
#
# Build the Dockerfile, push it where your cluster can pull it, and name it under `image`. Then:
#
#   kubectl create secret generic bookgate \
#     --from-literal=BOOKGATE_DATABASE_URL=postgres://... \
#     --from-literal=BOOKGATE_MASTER_KEY="$(openssl rand -base64 32)"
#
# Keep a copy of the master key: the data cannot be opened without it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bookgate
spec:
  replicas: 3
  selector:
    matchLabels: {app: bookgate}
  template:
    metadata:
      labels: {app: bookgate}
    spec:
      # Otherwise the Service below adds BOOKGATE_PORT and the like, which bookgate refuses as unknown settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # Long enough to finish a commit that is already claimed.
      terminationGracePeriodSeconds: 90
      containers:
        - name: bookgate
          image: bookgate:local
          env:
            - {name: BOOKGATE_PUBLIC_URL, value: "https://book.example.com"}
            - {name: BOOKGATE_ACCESS, value: edit}
            - {name: BOOKGATE_HTTP_TRUSTED_PROXIES, value: "1"}
            - {name: BOOKGATE_HTTP_METRICS_ADDR, value: ":9090"}
          envFrom:
            - secretRef: {name: bookgate}
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          # A new version upgrades the schema before it listens.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: bookgate
spec:
  selector: {app: bookgate}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: bookgate
spec:
  tls:
    - {hosts: [book.example.com], secretName: bookgate-tls}
  rules:
    - host: book.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: bookgate, port: {name: http}}
