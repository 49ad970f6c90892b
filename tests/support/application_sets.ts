import { REPO_URL } from "./repo.ts";

/** `template` is laid over the spec of one whose Application `{{name}}` deploys the folder `apps/{{name}}`. */
export const applicationSet = (generators, { name = "{{name}}", template = {}, ...spec } = {}) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "ApplicationSet",
  metadata: { name: "all", namespace: "argocd" },
  spec: {
    generators: [generators].flat(),
    template: {
      metadata: { name },
      spec: {
        project: "default",
        source: { repoURL: REPO_URL, path: "apps/{{name}}" },
        destination: { name: "in-cluster", namespace: "{{name}}" },
        ...template,
      },
    },
    ...spec,
  },
});

export const listOf = (...names) => ({ list: { elements: names.map((name) => ({ name })) } });

const folders = { git: { repoURL: REPO_URL, revision: "HEAD", directories: [{ path: "apps/*" }] } };

/** A set with an Application for each folder below apps/. */
export const setOfFolders = (spec = {}) =>
  applicationSet(folders, {
    name: "{{path.basename}}",
    template: {
      source: { repoURL: REPO_URL, path: "{{path}}" },
      destination: { name: "in-cluster", namespace: "{{path.basename}}" },
    },
    ...spec,
  });

/** A set that deploys apps/web to each cluster that a generator gives. */
export const setOfClusters = (generator = { clusters: { selector: { matchLabels: { env: "prod" } } } }) =>
  applicationSet(generator, {
    name: "web-{{name}}",
    template: {
      source: { repoURL: REPO_URL, path: "apps/web" },
      destination: { server: "{{server}}", namespace: "web" },
    },
  });

export const clusterSecret = (name, env = "prod") => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name, namespace: "argocd", labels: { "argocd.argoproj.io/secret-type": "cluster", env } },
  stringData: { name, server: `https://${name}.invalid` },
});
