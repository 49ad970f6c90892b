/**
 * The fields of an Application as Argo CD's controller holds them. It reads a template into typed structures and
 * writes those out, so an unknown field is dropped, most empty ones are too, and a few are always there.
 */

import { type FieldPath, formatField, isMapping, type Mapping, own, put } from "../base/data.ts";
import { fail, type Place } from "../base/fault.ts";
import { isEmpty } from "./go_template/values.ts";

interface Field {
  type: "string" | "boolean" | "integer" | "any" | "list" | "map" | "struct";
  /** Of a list or a map. */
  item?: Field;
  fields?: [name: string, Field][];
  /** When it is written: if it is not empty, if it was given at all, or in any case. */
  written: "filled" | "given" | "always";
}

const scalar = (type: Field["type"]): Field => ({ type, written: "filled" });
const [text, flag, integer] = [scalar("string"), scalar("boolean"), scalar("integer")];
const listOf = (item: Field): Field => ({ type: "list", item, written: "filled" });
const mapOf = (item: Field): Field => ({ type: "map", item, written: "filled" });
const struct = (fields: Record<string, Field>): Field => ({
  type: "struct",
  fields: Object.entries(fields),
  written: "given",
});
const given = (field: Field): Field => ({ ...field, written: "given" });
const always = (field: Field): Field => ({ ...field, written: "always" });
/** Several fields of one type. */
const all = (names: string, field: Field): Record<string, Field> =>
  Object.fromEntries(names.split(" ").map((name) => [name, field]));

const [texts, textMap] = [listOf(text), mapOf(text)];
const pair = all("name value", always(text));
const jsonnetVariables = listOf(struct({ ...pair, code: flag }));

const tools = {
  helm: struct({
    ...all("valueFiles apiVersions", texts),
    parameters: listOf(struct({ name: text, value: text, forceString: flag })),
    fileParameters: listOf(struct({ name: text, path: text })),
    ...all("releaseName values version namespace kubeVersion", text),
    ...all("passCredentials ignoreMissingValueFiles skipCrds skipTests skipSchemaValidation", flag),
    valuesObject: given(scalar("any")),
  }),
  kustomize: struct({
    ...all("namePrefix nameSuffix version namespace kubeVersion", text),
    ...all("images components apiVersions", texts),
    ...all("commonLabels commonAnnotations", textMap),
    ...all("forceCommonLabels forceCommonAnnotations commonAnnotationsEnvsubst ignoreMissingComponents", flag),
    ...all("labelWithoutSelector labelIncludeTemplates", flag),
    replicas: listOf(struct({ name: always(text), count: given(scalar("any")) })),
    patches: listOf(struct({
      ...all("path patch", text),
      target: struct(all("group version kind name namespace annotationSelector labelSelector", text)),
      options: mapOf(flag),
    })),
  }),
  directory: struct({
    recurse: flag,
    jsonnet: { ...struct({ extVars: jsonnetVariables, tlas: jsonnetVariables, libs: texts }), written: "filled" },
    ...all("exclude include", text),
  } as Record<string, Field>),
  plugin: struct({
    name: text,
    env: listOf(struct(pair)),
    parameters: listOf(struct({ name: text, string: given(text), map: given(textMap), array: given(texts) })),
  }),
};

const source = struct({
  repoURL: always(text),
  ...all("path targetRevision", text),
  ...tools,
  ...all("chart ref name", text),
});

const APPLICATION = struct({
  metadata: always(struct({ name: text, namespace: text, labels: textMap, annotations: textMap, finalizers: texts })),
  spec: always(struct({
    source,
    destination: always(struct(all("server namespace name", text))),
    project: always(text),
    syncPolicy: struct({
      automated: struct(all("prune selfHeal allowEmpty enabled", given(flag))),
      syncOptions: texts,
      retry: struct({
        limit: integer,
        backoff: struct({ duration: text, factor: given(integer), maxDuration: text }),
        refresh: flag,
      }),
      managedNamespaceMetadata: struct({ labels: textMap, annotations: textMap }),
    }),
    ignoreDifferences: listOf(struct({
      ...all("group name namespace", text),
      kind: always(text),
      ...all("jsonPointers jqPathExpressions managedFieldsManagers", texts),
    })),
    info: listOf(struct(pair)),
    revisionHistoryLimit: given(integer),
    sources: listOf(source),
    sourceHydrator: struct({
      drySource: always(struct({ ...all("repoURL targetRevision path", always(text)), ...tools })),
      syncSource: always(struct(all("targetBranch path", always(text)))),
      hydrateTo: struct({ targetBranch: always(text) }),
    }),
  })),
});

/** An Application's `metadata` and `spec`. */
export interface ApplicationFields extends Mapping {
  metadata: Mapping;
  spec: Mapping;
}

/** Reads and writes an Application as the controller does. A value of the wrong type is a fault, placed by `locate`. */
export function applicationFields(value: unknown, locate: (path: FieldPath) => Place = () => ({})): ApplicationFields {
  const path: (string | number)[] = [];

  function below(step: string | number, value: unknown, field: Field): unknown {
    path.push(step);
    const result = convert(value, field);
    path.pop();
    return result;
  }

  function convert(given: unknown, { type, item, fields }: Field): unknown {
    const value = given ?? ZEROS[type];
    if (!FITS[type](value)) {
      const hint = type === "string" && typeof value !== "object" ? "Put quotes around it." : undefined;
      fail(`${formatField(path) || "the Application"} must be ${WANTED[type]}`, { ...locate(path), hint });
    }
    if (type === "list") return (value as unknown[]).map((it, index) => below(index, it, item!));
    if (type !== "map" && type !== "struct") return value;
    const result: Mapping = {};
    if (type === "map") {
      for (const [key, it] of Object.entries(value as Mapping)) put(result, key, below(key, it, item!));
    }
    for (const [name, field] of fields ?? []) {
      const child = own(value, name);
      if ((child === undefined || child === null) && field.written !== "always") continue;
      const converted = below(name, child, field);
      if (field.written !== "filled" || !isEmpty(converted)) result[name] = converted;
    }
    return result;
  }
  return convert(value, APPLICATION) as ApplicationFields;
}

const ZEROS = { string: "", boolean: false, integer: 0, any: null, list: [], map: {}, struct: {} };

const FITS: Record<Field["type"], (value: unknown) => boolean> = {
  string: (value) => typeof value === "string",
  boolean: (value) => typeof value === "boolean",
  integer: Number.isInteger,
  any: () => true,
  list: Array.isArray,
  map: isMapping,
  struct: isMapping,
};

const WANTED = {
  string: "text",
  boolean: "true or false",
  integer: "a whole number",
  any: "anything",
  list: "a list",
  map: "a mapping",
  struct: "a mapping",
};
