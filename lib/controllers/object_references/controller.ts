import { own, textAt } from "../../base/data.ts";
import type { Controller, DeletionGuard } from "../../manager/controller.ts";
import { definedKind, groupOf, isKind } from "../../manifest/identity.ts";
import { CONFIG_FIELDS, nameIn, podSpecPath } from "../../manifest/pods.ts";

const asText = (value: unknown): string | undefined => typeof value === "string" ? value : undefined;

/** A guard on a namespaced kind that pod specs name. A reference marked `optional` holds nothing back. */
function usedByPods(kind: string, paths: string[]): DeletionGuard {
  return {
    protects: { group: "", kind },
    keyOf: ({ identity }) => `${identity.namespace}/${identity.name}`,
    fields: (object) => paths.map((path) => `${podSpecPath(object).join(".")}.${path}`),
    search: ({ identity }) => ({ kinds: WORKLOADS, namespace: identity.namespace }),
    reference(value, { identity }) {
      const name = nameIn(value);
      return name === undefined || own(value, "optional") === true ? undefined : `${identity.namespace}/${name}`;
    },
  };
}

/** Declares the references between Kubernetes' and Argo CD's own kinds that a deletion must not break. */
export const objectReferences: Controller = {
  name: "object-references",
  setup(manager) {
    manager.guard({
      protects: { group: "argoproj.io", kind: "AppProject" },
      // An Application may live in another namespace than its project.
      keyOf: ({ identity }) => identity.name,
      fields: (object) => isKind(object, "argoproj.io", "Application") ? ["spec.project"] : [],
      reference: (project) => asText(project) || "default",
      search: () => ({ kinds: ["Application.argoproj.io"] }),
    });
    manager.guard({
      protects: { group: "", kind: "Namespace" },
      keyOf: ({ identity }) => identity.name,
      fields: () => ["metadata.namespace"],
      reference: asText,
      search: ({ identity }) => ({ kinds: "all", namespace: identity.name }),
    });
    manager.guard({
      protects: { group: "apiextensions.k8s.io", kind: "CustomResourceDefinition" },
      keyOf: ({ object }) => definedKind(object)!,
      fields: () => ["kind"],
      reference: (kind, { object }) => `${groupOf(object.apiVersion)}/${kind}`,
      search: ({ object }) => (
        { kinds: [`${textAt(object, ["spec", "names", "kind"])}.${textAt(object, ["spec", "group"])}`] }
      ),
    });
    for (const [kind, paths] of Object.entries(CONFIG_FIELDS)) manager.guard(usedByPods(kind, paths));
    manager.guard(usedByPods("ServiceAccount", ["serviceAccountName", "serviceAccount"]));
    manager.guard(usedByPods("PersistentVolumeClaim", ["volumes.*.persistentVolumeClaim.claimName"]));
  },
};

/** The kinds in which a live cluster is searched for pod specs. Any other shows through the pods that it runs. */
const WORKLOADS = [
  "CronJob.batch",
  "DaemonSet.apps",
  "Deployment.apps",
  "Job.batch",
  "Pod",
  "ReplicaSet.apps",
  "ReplicationController",
  "StatefulSet.apps",
];
