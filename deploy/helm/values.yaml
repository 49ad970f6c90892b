# Adds the sidecar to the argo-cd Helm chart:
#
#   helm upgrade --install argocd argo/argo-cd -n argocd -f deploy/helm/values.yaml --set nyl.image=REGISTRY/nyl:TAG
#
# Helm replaces lists instead of merging them: if your own values set one of the lists below, join the two by hand.

nyl:
  image: ""
  requests: { cpu: 250m, memory: 512Mi }
  limits: { cpu: "4", memory: 4Gi }

configs:
  # Both settings hold for every plugin of this Argo CD.
  params:
    # Send a plugin only the subtree that an Application's manifest-generate-paths annotation covers.
    reposerver.plugin.use.manifest.generate.paths: "true"
    # Never send Git's history.
    reposerver.plugin.tar.exclusions: .git

repoServer:
  env:
    # Git in the sidecar gets credentials from this socket, which by default is in the repo-server's own /tmp.
    - { name: ARGOCD_ASK_PASS_SOCK, value: /var/run/argocd-askpass/askpass.sock }
    # Argo CD asks git which files a commit changes. Left to itself, git names only the new place of a file that is
    # moved, and quotes a name that is not ASCII, so the Applications that read such a file would go stale.
    - { name: GIT_CONFIG_PARAMETERS, value: "'diff.renames=false' 'core.quotepath=false'" }
  volumeMounts:
    - { name: nyl-askpass, mountPath: /var/run/argocd-askpass }
  extraContainers:
    - name: nyl
      image: '{{ required "Set nyl.image" .Values.nyl.image }}'
      args: [/var/run/argocd/argocd-cmp-server]
      env:
        - { name: NYL_CACHE_DIR, value: /var/cache/nyl }
        - { name: SOPS_AGE_KEY_FILE, value: /etc/nyl/sops/keys.txt }
        - { name: HELM_REPOSITORY_CONFIG, value: /etc/nyl/helm/repositories.yaml }
        - { name: HELM_REGISTRY_CONFIG, value: /etc/nyl/helm/config.json }
      envFrom:
        - secretRef: { name: nyl-env, optional: true }
      resources:
        requests: { cpu: "{{ .Values.nyl.requests.cpu }}", memory: "{{ .Values.nyl.requests.memory }}" }
        limits: { cpu: "{{ .Values.nyl.limits.cpu }}", memory: "{{ .Values.nyl.limits.memory }}" }
      securityContext:
        # The image's user is 999. Naming a uid here would clash with the one that OpenShift assigns.
        runAsNonRoot: true
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
        seccompProfile: { type: RuntimeDefault }
      volumeMounts:
        - { name: var-files, mountPath: /var/run/argocd, readOnly: true }
        - { name: plugins, mountPath: /home/argocd/cmp-server/plugins }
        # Not the repo-server's /tmp, which holds its checkouts of every repository.
        - { name: nyl-tmp, mountPath: /tmp }
        - { name: nyl-cache, mountPath: /var/cache/nyl }
        # The credentials that Argo CD provides refer to these three by path.
        - { name: nyl-askpass, mountPath: /var/run/argocd-askpass }
        - { name: ssh-known-hosts, mountPath: /app/config/ssh, readOnly: true }
        - { name: tls-certs, mountPath: /app/config/tls, readOnly: true }
        - { name: nyl-sops, mountPath: /etc/nyl/sops, readOnly: true }
        - { name: nyl-helm, mountPath: /etc/nyl/helm, readOnly: true }
  volumes:
    - { name: nyl-tmp, emptyDir: {} }
    - { name: nyl-cache, emptyDir: {} }
    - { name: nyl-askpass, emptyDir: {} }
    # The sidecar starts without these Secrets. Create those that you need; nothing here has to change.
    - { name: nyl-sops, secret: { secretName: nyl-sops, optional: true } }
    - { name: nyl-helm, secret: { secretName: nyl-helm, optional: true } }
