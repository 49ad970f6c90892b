import * as v from "valibot";
import { type Mapping, once } from "../../base/data.ts";
import { anyMapping, mapOf, validate } from "../../base/schema.ts";

// Argo CD's ApplicationSource, typed as in its CRD. Kubernetes drops an unknown field, and so does this.

function defineSchema() {
  const text = v.nullish(v.string(), "");
  const flag = v.nullish(v.boolean(), false);
  const listOf = <T>(item: v.GenericSchema<unknown, T>) => v.nullish(v.array(item), []);
  const texts = listOf(v.string());
  const textMap = v.nullish(mapOf(v.string()), {});
  const cluster = { kubeVersion: text, apiVersions: texts };

  const helm = v.object({
    ...cluster,
    releaseName: text,
    namespace: text,
    valueFiles: texts,
    ignoreMissingValueFiles: flag,
    values: text,
    valuesObject: v.nullish(anyMapping),
    parameters: listOf(v.object({ name: text, value: text, forceString: flag })),
    fileParameters: listOf(v.object({ name: text, path: text })),
    skipCrds: flag,
    skipTests: flag,
    skipSchemaValidation: flag,
    version: text,
    passCredentials: flag,
  });
  const kustomize = v.object({
    ...cluster,
    namePrefix: text,
    nameSuffix: text,
    namespace: text,
    images: texts,
    replicas: listOf(v.object({ name: v.string(), count: v.union([v.number(), v.string()]) })),
    commonLabels: textMap,
    forceCommonLabels: flag,
    labelWithoutSelector: flag,
    labelIncludeTemplates: flag,
    commonAnnotations: textMap,
    forceCommonAnnotations: flag,
    commonAnnotationsEnvsubst: flag,
    patches: listOf(v.object({
      path: text,
      patch: text,
      target: v.nullish(mapOf(v.string())),
      options: v.nullish(mapOf(v.boolean())),
    })),
    components: texts,
    ignoreMissingComponents: flag,
    version: text,
  });
  const directory = v.object({ recurse: flag, include: text, exclude: text, jsonnet: v.nullish(anyMapping, {}) });
  return v.object({
    repoURL: text,
    path: text,
    targetRevision: text,
    chart: text,
    helm: v.nullish(helm, {}),
    kustomize: v.nullish(kustomize, {}),
    directory: v.nullish(directory, {}),
  });
}

const sourceSchema = once(defineSchema);

/** A source in which every field that was left out has its zero value, as it has in Argo CD. */
export type SourceFields = v.InferOutput<ReturnType<typeof defineSchema>>;

export function fieldsOf(source: Mapping): SourceFields {
  return validate(v.object({ source: sourceSchema() }), { source }, () => ({})).source;
}
