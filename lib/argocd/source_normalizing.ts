// What becomes of a source between the Application's file and the tool that renders it.

import { isMapping, type Mapping, own, put, withValueAt } from "../base/data.ts";
import { fail, Failure, faultsOf } from "../base/fault.ts";
import { parseDocument, splitDocuments } from "../manifest/document.ts";
import { childOf } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { SOURCE } from "./application_fields.ts";
import { type ApplicationInfo, sourceFolder } from "./application_source.ts";
import { decodedInto, rewritten } from "./go_struct.ts";
import { sourceOverrideNames } from "./path_annotation.ts";

/** A source without its unknown and empty fields, as Argo CD reads it. A value of the wrong type is a fault. */
export function decodedSource(source: unknown): Mapping {
  return rewritten(source, SOURCE, { name: "the source", prefix: ["source"] }) as Mapping;
}

/** Fields that only say how to apply another. A `kustomize` section that has no others counts as empty. */
const MODIFIERS = [
  "forceCommonLabels",
  "forceCommonAnnotations",
  "commonAnnotationsEnvsubst",
  "labelWithoutSelector",
  "labelIncludeTemplates",
];

/**
 * A decoded source without the tools' sections that set nothing, such as `directory: {recurse: false}`. Argo CD removes
 * those from `spec.source`, but not from the items of `spec.sources`, where they then choose the tool.
 */
export function withoutEmptySections(source: Mapping): Mapping {
  const isEmptySection = (name: string): boolean => {
    const section = source[name];
    return name !== "plugin" && isMapping(section) && Object.keys(section).every((key) => MODIFIERS.includes(key));
  };
  return Object.keys(source).filter(isEmptySection).reduce(
    (rest, name) => withValueAt(rest, [name], undefined),
    source,
  );
}

/**
 * A decoded source with the `.argocd-source*.yaml` files of its folder laid over it. They cannot change where it is.
 * `argoCdNamespace` is asked only if the answer matters.
 */
export function withOverrides(
  source: Mapping,
  application: ApplicationInfo,
  tree: Tree,
  argoCdNamespace: () => string | undefined = () => undefined,
): Mapping {
  const files = overrideFiles(sourceFolder(source), application, tree, argoCdNamespace);
  if (files.length === 0) return source;
  const overridden = files.reduce((below, file) => withOverride(below, file, tree), source);
  const { repoURL, path, targetRevision, chart } = source;
  return decodedSource({ ...overridden, repoURL, path, targetRevision, chart });
}

/** The file for all Applications, and then the one for this Application, whose name depends on its namespace. */
function overrideFiles(
  dir: string,
  { name, namespace }: ApplicationInfo,
  tree: Tree,
  argoCdNamespace: () => string | undefined,
): string[] {
  const [shared, plain, qualified] = sourceOverrideNames(name, namespace).map((it) => childOf(dir, it))
    .map((file) => tree.kind(file) === "file" ? [file] : []);
  if (plain.length + qualified.length === 0) return shared;
  const home = argoCdNamespace();
  const isElsewhere = home === undefined ? qualified.length > 0 : namespace !== "" && namespace !== home;
  return [...shared, ...isElsewhere ? qualified : plain];
}

function withOverride(source: Mapping, file: string, tree: Tree): Mapping {
  const [document] = splitDocuments({ file, text: tree.text(file) });
  const patch = document && parseDocument(document).value;
  if (!isMapping(patch)) {
    fail("has to be a mapping of a source's fields", { file, hint: "If it is to set nothing, remove it." });
  }
  try {
    return decodedSource(decodedInto(source, mergePatched(source, patch), SOURCE));
  } catch (error) {
    throw new Failure(faultsOf(error, { file }));
  }
}

/** A JSON merge patch: mappings merge, null removes a key, and anything else replaces. */
function mergePatched(base: Mapping, patch: Mapping): Mapping {
  const merged = { ...base };
  for (const [key, value] of Object.entries(patch)) {
    const below = own(base, key);
    if (value === null) delete merged[key];
    else put(merged, key, isMapping(value) ? mergePatched(isMapping(below) ? below : {}, value) : value);
  }
  return merged;
}
