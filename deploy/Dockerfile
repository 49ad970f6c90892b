# The Argo CD sidecar. From the repository root, after `deno task build:bun` has filled dist/:
#
#   docker buildx build -f deploy/Dockerfile --platform linux/amd64,linux/arm64 -t REGISTRY/nyl:TAG --push .

# Argo CD's image brings glibc, git, ssh, helm, kustomize, and the `argocd` that Git asks for a repository's credentials.
ARG ARGOCD_IMAGE=quay.io/argoproj/argocd:v3.4.7
ARG SOPS_IMAGE=ghcr.io/getsops/sops:v3.13.1-alpine

FROM ${SOPS_IMAGE} AS sops

# The only stage that runs anything does so on the builder's own architecture, so no emulation is needed.
FROM --platform=${BUILDPLATFORM} ${ARGOCD_IMAGE} AS config
ARG BUILDARCH
COPY --chmod=755 dist/nyl-linux-${BUILDARCH} /usr/local/bin/nyl
# A base image that lacks one of these would otherwise fail only at the first render that needs it.
RUN git --version && helm version && kustomize version
RUN nyl cmp config > /tmp/plugin.yaml

FROM ${ARGOCD_IMAGE}
ARG TARGETARCH
COPY --from=sops /usr/local/bin/sops /usr/local/bin/sops
COPY --from=config /tmp/plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
COPY --chmod=755 dist/nyl-linux-${TARGETARCH} /usr/local/bin/nyl
COPY dist/LICENSE dist/THIRD_PARTY_LICENSES /usr/share/doc/nyl/
USER 999

# The repo-server's init container puts this here, so the two ends of the socket are always the same version.
CMD ["/var/run/argocd/argocd-cmp-server"]
