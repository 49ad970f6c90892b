import { fail } from "../base/fault.ts";
import { type Field, findFields } from "../manifest/fields.ts";

/** What Kustomize expects to find at a path or URL that a field gives. */
export type Expected =
  | "file"
  /** A generator's `key=path`, or a path alone. */
  | "keyed file"
  /** The text of a patch, or a file. */
  | "patch"
  /** A file, or a folder with a kustomization. */
  | "resource"
  | "component"
  /** The configuration of a generator, transformer or validator: its text, a file or a folder. */
  | "plugin";

/** Fields by their path, in which `*` stands for each item of a list. */
export type Fields = Record<string, Expected>;

const below = (parent: string, fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).map(([path, expected]) => [`${parent}.*.${path}`, expected]));

const GENERATOR: Fields = { "files.*": "keyed file", "envs.*": "file", "env": "file" };
const CHART: Fields = { "valuesFile": "file", "additionalValuesFiles.*": "file" };

/** Every field of a kustomization through which Kustomize 5 reads something, apart from the charts themselves. */
export const KUSTOMIZATION_FIELDS: Fields = {
  "resources.*": "resource",
  "bases.*": "resource",
  "components.*": "component",
  "generators.*": "plugin",
  "transformers.*": "plugin",
  "validators.*": "plugin",
  "crds.*": "file",
  "configurations.*": "file",
  "openapi.path": "file",
  "patches.*.path": "file",
  "patchesJson6902.*.path": "file",
  "patchesStrategicMerge.*": "patch",
  "replacements.*.path": "file",
  "helmChartInflationGenerator.*.values": "file",
  ...below("configMapGenerator", GENERATOR),
  ...below("secretGenerator", GENERATOR),
  ...below("helmCharts", CHART),
};

/** The same for the configurations of all the plugins that are built into Kustomize. */
export const BUILT_IN_PLUGIN_FIELDS: Fields = {
  "path": "file",
  "paths.*": "patch",
  "replacements.*.path": "file",
  "targetFilePath": "file",
  ...GENERATOR,
  ...CHART,
};

/** The values at a path such as `patches.*.path`. As in Kustomize, the case of a key does not matter. */
export function findField(root: unknown, field: string): Field[] {
  return findFields(root, field, (mapping, name) => {
    const folded = foldCase(name);
    const keys = Object.keys(mapping).filter((key) => foldCase(key) === folded);
    if (keys.length > 1) fail(`the keys ${keys.join(" and ")} are one field to Kustomize`, { hint: "Keep one." });
    return keys;
  });
}

/** The text at such a path; empty if there is none. */
export function findText(root: unknown, field: string): string {
  return String(findField(root, field).at(-1)?.value ?? "");
}

/** By way of upper case, so that a long s is an s, as it is in Go. */
export function foldCase(key: string): string {
  return key.toUpperCase().toLowerCase();
}
