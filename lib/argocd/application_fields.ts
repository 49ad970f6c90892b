// The fields of an Application, as Argo CD 3.5 has them. All that nyl knows of their names and types is here.

import type { FieldPath, Mapping } from "../base/data.ts";
import type { Place } from "../base/fault.ts";
import { anything, flag, integer, listOf, mapOf, rewritten, struct, text, type ValueOf, written } from "./go_struct.ts";

const texts = listOf(text);
const textMap = mapOf(text);
const requiredText = written("always", text);
const pair = { name: requiredText, value: requiredText };
const cluster = { kubeVersion: text, apiVersions: texts };

const helm = struct({
  ...cluster,
  valueFiles: texts,
  parameters: listOf(struct({ name: text, value: text, forceString: flag })),
  fileParameters: listOf(struct({ name: text, path: text })),
  releaseName: text,
  values: text,
  valuesObject: anything,
  version: text,
  namespace: text,
  passCredentials: flag,
  ignoreMissingValueFiles: flag,
  skipCrds: flag,
  skipTests: flag,
  skipSchemaValidation: flag,
});

const patchTarget = struct({
  group: text,
  version: text,
  kind: text,
  name: text,
  namespace: text,
  annotationSelector: text,
  labelSelector: text,
});

const kustomize = struct({
  ...cluster,
  namePrefix: text,
  nameSuffix: text,
  version: text,
  namespace: text,
  images: texts,
  components: texts,
  ignoreMissingComponents: flag,
  commonLabels: textMap,
  forceCommonLabels: flag,
  labelWithoutSelector: flag,
  labelIncludeTemplates: flag,
  commonAnnotations: textMap,
  forceCommonAnnotations: flag,
  commonAnnotationsEnvsubst: flag,
  replicas: listOf(struct({ name: requiredText, count: anything })),
  patches: listOf(struct({ path: text, patch: text, target: patchTarget, options: mapOf(flag) })),
});

const jsonnetVariables = listOf(struct({ ...pair, code: flag }));

const directory = struct({
  recurse: flag,
  jsonnet: written("filled", struct({ extVars: jsonnetVariables, tlas: jsonnetVariables, libs: texts })),
  exclude: text,
  include: text,
});

const plugin = struct({
  name: text,
  env: listOf(struct(pair)),
  parameters: listOf(struct({
    name: text,
    string: written("given", text),
    map: written("given", textMap),
    array: written("given", texts),
  })),
});

const tools = { helm, kustomize, directory, plugin };

export const SOURCE = struct({
  repoURL: requiredText,
  path: text,
  targetRevision: text,
  ...tools,
  chart: text,
  ref: text,
  name: text,
  tagPrefix: text,
});

/** A source in which every field that was left out has its zero value, as it has in Argo CD. */
export type SourceFields = ValueOf<typeof SOURCE>;

const givenFlag = written("given", flag);

export const SYNC_POLICY = struct({
  automated: struct({ enabled: givenFlag, prune: givenFlag, selfHeal: givenFlag, allowEmpty: givenFlag }),
  syncOptions: texts,
  retry: struct({
    limit: integer,
    refresh: flag,
    backoff: struct({ duration: text, factor: written("given", integer), maxDuration: text }),
  }),
  managedNamespaceMetadata: struct({ labels: textMap, annotations: textMap }),
});

/** The fields of `spec` that say neither what is deployed, nor where, nor by whose leave. */
export const ADJUSTABLE_SPEC = {
  syncPolicy: SYNC_POLICY,
  revisionHistoryLimit: written("given", integer),
  info: listOf(struct(pair)),
  ignoreDifferences: listOf(struct({
    group: text,
    kind: requiredText,
    name: text,
    namespace: text,
    jsonPointers: texts,
    jqPathExpressions: texts,
    managedFieldsManagers: texts,
  })),
};

export const ADJUSTABLE_METADATA = { labels: textMap, annotations: textMap, finalizers: texts };

const sourceHydrator = struct({
  drySource: written(
    "always",
    struct({ repoURL: requiredText, targetRevision: requiredText, path: requiredText, ...tools }),
  ),
  syncSource: written("always", struct({ targetBranch: requiredText, path: requiredText, repoURL: text })),
  hydrateTo: struct({ targetBranch: requiredText }),
});

const spec = struct({
  source: SOURCE,
  sources: listOf(SOURCE),
  sourceHydrator,
  destination: written("always", struct({ server: text, namespace: text, name: text })),
  project: requiredText,
  ...ADJUSTABLE_SPEC,
});

const APPLICATION = struct({
  metadata: written("always", struct({ name: text, namespace: text, ...ADJUSTABLE_METADATA })),
  spec: written("always", spec),
});

/** An Application's `metadata` and `spec`. */
export interface ApplicationFields extends Mapping {
  metadata: Mapping;
  spec: Mapping;
}

/** Reads and writes an Application as Argo CD does. A value of the wrong type is a fault, placed by `locate`. */
export function applicationFields(value: unknown, locate?: (path: FieldPath) => Place): ApplicationFields {
  return rewritten(value, APPLICATION, { name: "the Application", locate }) as ApplicationFields;
}
