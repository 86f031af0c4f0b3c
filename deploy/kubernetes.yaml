# Untried: this has not been applied to a cluster. Add the GitLab application (docs/hosting.md),
# set the image and both URLs, then:
#   kubectl create secret generic gitlab-mcp --from-literal=state-key="$(openssl rand -hex 32)" \
#     --from-literal=client-id=APPLICATION_ID --from-literal=client-secret=APPLICATION_SECRET
#   kubectl apply -f deploy/kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gitlab-mcp
spec:
  replicas: 2
  selector:
    matchLabels: {app: gitlab-mcp}
  template:
    metadata:
      labels: {app: gitlab-mcp}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 35
      containers:
        - name: gitlab-mcp
          image: registry.example.com/gitlab-mcp:latest
          ports:
            - {name: http, containerPort: 8080}
          env:
            - {name: GITLAB_URL, value: "https://gitlab.example.com"}
            - {name: GITLAB_MCP_PUBLIC_URL, value: "https://mcp.example.com"}
            - name: GITLAB_MCP_STATE_KEY
              valueFrom:
                secretKeyRef: {name: gitlab-mcp, key: state-key}
            - name: GITLAB_MCP_OAUTH_CLIENT_ID
              valueFrom:
                secretKeyRef: {name: gitlab-mcp, key: client-id}
            - name: GITLAB_MCP_OAUTH_CLIENT_SECRET
              valueFrom:
                secretKeyRef: {name: gitlab-mcp, key: client-secret}
          readinessProbe:
            httpGet: {path: /health, port: http}
          livenessProbe:
            httpGet: {path: /health, port: http}
          lifecycle:
            preStop:
              sleep: {seconds: 5} # the Service forgets the pod before it stops listening
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
---
apiVersion: v1
kind: Service
metadata:
  name: gitlab-mcp
spec:
  selector: {app: gitlab-mcp}
  ports:
    - {name: http, port: 80, targetPort: http}
