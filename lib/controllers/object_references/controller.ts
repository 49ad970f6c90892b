import { own, textAt } from "../../base/data.ts";
import type { Controller, DeletionGuard } from "../../manager/controller.ts";
import { definedKind, groupOf, isKind } from "../../manifest/identity.ts";
import type { KubeObject } from "../../manifest/resource.ts";

const asText = (value: unknown): string | undefined => typeof value === "string" ? value : undefined;

/** A guard on a namespaced kind that pod specs name. A reference marked `optional` holds nothing back. */
function usedByPods(kind: string, paths: string[]): DeletionGuard {
  return {
    protects: { group: "", kind },
    keyOf: ({ identity }) => `${identity.namespace}/${identity.name}`,
    fields: (object) => inPods(object, paths),
    search: ({ identity }) => ({ kinds: WORKLOADS, namespace: identity.namespace }),
    reference(value, { identity }) {
      const name = asText(value) ?? textAt(value, ["name"]) ?? textAt(value, ["secretName"]);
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
    manager.guard(usedByPods("ConfigMap", [
      "volumes.*.configMap",
      "volumes.*.projected.sources.*.configMap",
      ...inContainers("envFrom.*.configMapRef", "env.*.valueFrom.configMapKeyRef"),
    ]));
    manager.guard(usedByPods("Secret", [
      "imagePullSecrets.*",
      "volumes.*.secret",
      "volumes.*.projected.sources.*.secret",
      "volumes.*.csi.nodePublishSecretRef",
      ...inContainers("envFrom.*.secretRef", "env.*.valueFrom.secretKeyRef"),
    ]));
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

/** Paths within a pod spec, as paths in an object. Workloads and most operators' kinds keep theirs in a template. */
function inPods({ kind }: KubeObject, paths: string[]): string[] {
  const spec = kind === "Pod"
    ? "spec"
    : kind === "CronJob"
    ? "spec.jobTemplate.spec.template.spec"
    : "spec.template.spec";
  return paths.map((path) => `${spec}.${path}`);
}

/** Paths within a container, as paths in a pod spec. */
function inContainers(...paths: string[]): string[] {
  return ["containers", "initContainers", "ephemeralContainers"].flatMap((list) =>
    paths.map((it) => `${list}.*.${it}`)
  );
}
