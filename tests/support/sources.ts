// Ordinary Argo CD Applications, and the files that they are rendered from.

import { fleet, ROOT } from "./fleet.ts";
import { REPO_URL } from "./repo.ts";

/** `source` is one source or a list of them. A source is in the repository `repoURL` unless it names another. */
export function application(name, source, { repoURL = REPO_URL, namespace = "shop" } = {}) {
  const complete = (it) => ({ repoURL, targetRevision: "HEAD", ...it });
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name, namespace: "argocd" },
    spec: {
      project: "default",
      ...Array.isArray(source) ? { sources: source.map(complete) } : { source: complete(source) },
      destination: { server: "https://kubernetes.default.svc", namespace },
    },
  };
}

/** One such Application for each name. */
export const applications = (sources, repoURL = REPO_URL) =>
  Object.entries(sources).map(([name, source]) => application(name, source, { repoURL }));

/** A committed repository whose root file holds such Applications. */
export const fleetOf = (sources, files = {}) => fleet({ [ROOT]: applications(sources), ...files });

export const deployment = (name, image = "nginx:1") => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name, labels: { app: name } },
  spec: {
    replicas: 1,
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: { containers: [{ name: "main", image }] } },
  },
});

/** A kustomize component that annotates everything with its own name. */
export const annotating = (name) => ({
  apiVersion: "kustomize.config.k8s.io/v1alpha1",
  kind: "Component",
  commonAnnotations: { [name]: "yes" },
});

/** The text of a JSON patch that sets one field. */
export const setting = (path, value) => JSON.stringify([{ op: "add", path, value }]);

export const argoCdConfig = (buildOptions) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "argocd-cm", namespace: "argocd", labels: { "app.kubernetes.io/part-of": "argocd" } },
  data: { "kustomize.buildOptions": buildOptions },
});

/** nyl's own kind, for the kustomization in the folder `path`. */
export const kustomization = (path, metadata = {}) => ({
  apiVersion: "nyl.niklasrosenstein.github.com/v1",
  kind: "Kustomization",
  metadata: { name: "built", ...metadata },
  spec: { path },
});
