apiVersion: v1
kind: Secret
metadata:
  name: dev
  namespace: argocd
  labels: {argocd.argoproj.io/secret-type: cluster, env: dev}
stringData: {name: dev, server: "https://dev.invalid"}
---
apiVersion: v1
kind: Secret
metadata:
  name: prod-eu
  namespace: argocd
  labels: {argocd.argoproj.io/secret-type: cluster, env: prod, example.com/region: eu}
  annotations: {tier: gold}
stringData: {name: Prod_EU, server: "https://eu.invalid", project: default}
---
apiVersion: v1
kind: Secret
metadata:
  name: prod-us
  namespace: argocd
  labels: {argocd.argoproj.io/secret-type: cluster, env: prod}
data: {name: cHJvZC11cw==, server: aHR0cHM6Ly91cy5pbnZhbGlk}
