import { compareText, isMapping, own, textAt, valueAt } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { decodeOutput } from "../base/text.ts";
import { type KubeObject, metadataText, placeOf, type Resource } from "../manifest/resource.ts";

/** What a clusters generator sees of a cluster's Secret. The credentials in its `config` are never read. */
export interface Cluster {
  name: string;
  server: string;
  project: string;
  labels: Record<string, string>;
  annotations: Record<string, string>;
}

/** What an ApplicationSet's result depends on in Argo CD itself. */
export interface Installation {
  /** Ordered by name. The local cluster is among them only if it has a Secret. */
  clusters: Cluster[];
  /** Whether a git generator's `files` are globs in which a star stays within a folder, and not Git's pathspecs. */
  newGitFileGlobbing: boolean;
  includeHiddenDirectories: boolean;
}

export function isClusterSecret(object: KubeObject): boolean {
  return object.kind === "Secret" && object.apiVersion === "v1" &&
    valueAt(object, ["metadata", "labels", "argocd.argoproj.io/secret-type"]) === "cluster";
}

const NEW_GLOBBING = "applicationsetcontroller.enable.new.git.file.globbing";
const HIDDEN_DIRECTORIES = "reposerver.include.hidden.directories";

function turnsOn(object: KubeObject, setting: string): boolean {
  return object.kind === "ConfigMap" && metadataText(object, "name") === "argocd-cmd-params-cm" &&
    textAt(object, ["data", setting])?.toLowerCase() === "true";
}

/** Whether an object has a part in the `Installation`. */
export function configuresApplicationSets(object: KubeObject): boolean {
  return isClusterSecret(object) || turnsOn(object, NEW_GLOBBING) || turnsOn(object, HIDDEN_DIRECTORIES);
}

/** Reads the cluster Secrets and argocd-cmd-params-cm among some resources. Of two Secrets with one name, the later counts. */
export function installationOf(resources: readonly Resource[]): Installation {
  const secrets = new Map(
    resources.filter(({ object }) => isClusterSecret(object)).map((it) => [metadataText(it.object, "name"), it]),
  );
  const isOn = (setting: string): boolean => resources.some(({ object }) => turnsOn(object, setting));
  return {
    clusters: Array.from(secrets.values(), clusterOf).sort((a, b) => compareText(a.name, b.name)),
    newGitFileGlobbing: isOn(NEW_GLOBBING),
    includeHiddenDirectories: isOn(HIDDEN_DIRECTORIES),
  };
}

function clusterOf(secret: Resource): Cluster {
  const read = (key: string): string => {
    try {
      return textAt(secret.object, ["stringData", key]) ??
        decodeOutput(Uint8Array.fromBase64(textAt(secret.object, ["data", key]) ?? ""));
    } catch {
      fail(`data.${key} of a cluster's Secret is not Base64`, placeOf(secret, ["data", key]));
    }
  };
  const [labels, annotations] = ["labels", "annotations"].map((key) => {
    const mapping = own(secret.object.metadata, key);
    return Object.fromEntries(Object.entries(isMapping(mapping) ? mapping : {}).map(([k, it]) => [k, `${it ?? ""}`]));
  });
  // kubectl keeps a copy of the whole Secret here, with its credentials.
  delete annotations["kubectl.kubernetes.io/last-applied-configuration"];
  return { name: read("name"), server: read("server"), project: read("project"), labels, annotations };
}
