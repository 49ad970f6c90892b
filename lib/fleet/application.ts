// Reads the fields of an Application object.

import { type ApplicationInfo, namesNyl } from "../argocd/application_source.ts";
import { sourcesOf } from "../argocd/application_spec.ts";
import { PATH_ANNOTATION } from "../argocd/path_annotation.ts";
import { type Mapping, textAt } from "../base/data.ts";
import { isApplication } from "../manifest/identity.ts";
import { type KubeObject, metadataText } from "../manifest/resource.ts";

/** The source of an Application that nyl alone renders; undefined for any other object. */
export function pluginSource(object: KubeObject): Mapping | undefined {
  const sources = isApplication(object) ? sourcesOf(object) : [];
  return sources.length === 1 && namesNyl(sources[0]) ? sources[0] : undefined;
}

/** `namespace` is where an Application that names none is created. */
export function applicationInfo(object: KubeObject, namespace: string = ""): ApplicationInfo {
  return {
    name: metadataText(object, "name") ?? "",
    namespace: metadataText(object, "namespace") ?? namespace,
    project: textAt(object, ["spec", "project"]) || "default",
    destinationNamespace: textAt(object, ["spec", "destination", "namespace"]) || undefined,
    pathAnnotation: pluginSource(object) ? undefined : textAt(object, ["metadata", "annotations", PATH_ANNOTATION]),
  };
}
