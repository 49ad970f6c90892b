// The objects of the sync cases. CASE stands for the case's own name and namespace, and REPOSITORY for its repository.

import { merge } from "../../../lib/base/data.ts";

export const IN_CLUSTER = "https://kubernetes.default.svc";
export const FINALIZER = "resources-finalizer.argocd.argoproj.io";

/** Makes a function that gives the object, with any number of patches merged into it. */
const template = (apiVersion, kind, name, rest) => (...patches) =>
  patches.reduce(merge, merge({ apiVersion, kind, metadata: { name } }, rest));

export const named = (name) => ({ metadata: { name } });
export const inNamespace = (namespace) => ({ metadata: { namespace } });
export const annotated = (key, value) => ({ metadata: { annotations: { [key]: value } } });
export const options = (text) => annotated("argocd.argoproj.io/sync-options", text);
export const hook = (event) => annotated("argocd.argoproj.io/hook", event);
export const deletePolicy = (policy) => annotated("argocd.argoproj.io/hook-delete-policy", policy);
export const instanceLabel = { metadata: { labels: { "app.kubernetes.io/instance": "CASE-web" } } };
export const helmKeep = annotated("helm.sh/resource-policy", "keep");

export const container = (fields) => ({
  spec: { template: { spec: { containers: [{ name: "web", image: "web:1.0", ...fields }] } } },
});
export const selecting = (app) => ({
  spec: { selector: { matchLabels: { app } }, template: { metadata: { labels: { app } } } },
});
export const newImage = container({ image: "web:1.1" });

const pods = merge(selecting("web"), container());
const claimSpec = (storage) => ({ accessModes: ["ReadWriteOnce"], resources: { requests: { storage } } });
export const claimTemplate = (storage) => ({
  spec: { volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claimSpec(storage) }] },
});

export const settings = template("v1", "ConfigMap", "settings", { data: { level: "info" } });
export const debug = { data: { level: "debug" } };
export const frozen = { immutable: true };
export const claim = template("v1", "PersistentVolumeClaim", "data", { spec: claimSpec("1Gi") });
export const namespace = template("v1", "Namespace", "CASE-extra", {});
export const service = template("v1", "Service", "web", { spec: { ports: [{ port: 80 }] } });
export const deployment = template("apps/v1", "Deployment", "web", pods);
export const statefulSet = template(
  "apps/v1",
  "StatefulSet",
  "web",
  merge(pods, { spec: { serviceName: "web", podManagementPolicy: "Parallel" } }),
);
export const job = template(
  "batch/v1",
  "Job",
  "migrate",
  merge(container(), { spec: { template: { spec: { restartPolicy: "Never" } } } }),
);
export const clusterRole = template("rbac.authorization.k8s.io/v1", "ClusterRole", "CASE", { rules: [] });
export const binding = (role) =>
  template("rbac.authorization.k8s.io/v1", "RoleBinding", "web", {
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role },
    subjects: [{ kind: "ServiceAccount", name: "web" }],
  });
export const crd = template("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.CASE.example.test", {
  spec: {
    group: "CASE.example.test",
    scope: "Namespaced",
    names: { kind: "Widget", plural: "widgets" },
    versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
  },
});

/** With an empty `retry`, a sync that fails is not tried again. */
const automated = { automated: { prune: true }, retry: {}, syncOptions: ["CreateNamespace=true"] };

/** The Application that deploys one folder of a case. */
export const app = (folder, ...patches) =>
  template("argoproj.io/v1alpha1", "Application", `CASE-${folder}`, {
    metadata: { namespace: "argocd" },
    spec: {
      project: "default",
      source: { repoURL: "REPOSITORY", targetRevision: "main", path: folder },
      destination: { server: IN_CLUSTER, namespace: "CASE" },
      syncPolicy: automated,
    },
  })(...patches);

export const cascading = { metadata: { finalizers: [FINALIZER] } };
export const policy = (syncPolicy) => ({ spec: { syncPolicy } });
export const syncOptions = (...more) => policy({ syncOptions: [...automated.syncOptions, ...more] });
export const destination = (fields) => ({ spec: { destination: fields } });

/** An ApplicationSet with an Application for each of some folders. */
export const applicationSet = (folders, syncPolicy = {}) =>
  template("argoproj.io/v1alpha1", "ApplicationSet", "CASE-set", {
    metadata: { namespace: "argocd" },
    spec: {
      generators: [{ list: { elements: folders.map((folder) => ({ folder })) } }],
      template: { metadata: { name: "CASE-{{folder}}" }, spec: app("{{folder}}").spec },
      syncPolicy,
    },
  })();

/** An AppProject that permits what `app` does, unless `spec` says otherwise. It is applied before its Applications. */
export const project = (spec = {}) =>
  template("argoproj.io/v1alpha1", "AppProject", "CASE", {
    metadata: { namespace: "argocd", annotations: { "argocd.argoproj.io/sync-wave": "-1" } },
    spec: {
      sourceRepos: ["*"],
      destinations: [{ server: IN_CLUSTER, namespace: "CASE" }],
      clusterResourceWhitelist: [{ group: "", kind: "Namespace" }],
    },
  })({ spec });
export const inProject = { spec: { project: "CASE" } };
