# What the chart of r.yaml sees: the version of Kubernetes, and which of three APIs it has.
project: v1.30.0 toml

# With Argo CD's KUBE_VERSION=1.33.2+k3s1 and KUBE_API_VERSIONS=v1,argo/v1.
argoCd: v1.33.2 argo

# With those, and --kube-version v1.31.4-eks-2d5f260 or --kube-api-versions flag/v1.
versionFlag: v1.31.4 argo
apiVersionsFlag: v1.33.2 flag
