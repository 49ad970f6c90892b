image:
  repository: ""
  tag: ""
replicas: 1
port: 8080
# With a host, the service gets an Ingress.
host: ""
# Environment variables. Changing one restarts the pods.
settings: {}
resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 128Mi
