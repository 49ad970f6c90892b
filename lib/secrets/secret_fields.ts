import { isMapping, textAt, withValueAt } from "../base/data.ts";
import { isKind } from "../manifest/identity.ts";
import { NYL_GROUP } from "../manifest/nyl_api.ts";
import { type KubeObject, type Resource, withObject } from "../manifest/resource.ts";
import { textsOf } from "./texts.ts";
import type { SecretTracker } from "./tracker.ts";

/** Says where an object holds values from SOPS, so that a live diff can mask them after SOPS has forgotten them. */
const SECRET_FIELDS = ["metadata", "annotations", `${NYL_GROUP}/secret-fields`];
/** An object's annotations may have 256 KiB in all. */
const MAX_RECORD_LENGTH = 4096;

/** The resource with a record of the fields that come from secrets, if any do. */
export function withSecretFields(resource: Resource, secrets: SecretTracker): Resource {
  if (!secrets.mayHoldSecret(resource)) return resource;
  const { object } = resource;
  const isSecret = isKind(object, "", "Secret");
  // A Secret's values are masked anyway, so only its keys count. The cluster keeps them all under `data`.
  const keysOf = (values: unknown): string[] => isMapping(values) ? Object.keys(values) : [];
  const searched = isSecret ? { ...object, data: keysOf(object.data), stringData: keysOf(object.stringData) } : object;
  const found = textsOf(searched).filter(([path, text]) => secrets.comesFromSecret(resource, path, text));
  const record = recordOf([...found].map(([path]) => isSecret && path === "/stringData" ? "/data" : path));
  return record === "" ? resource : withObject(resource, withValueAt(object, SECRET_FIELDS, record));
}

/** Paths that do not fit are cut back to their parents, which masks more and never less. */
function recordOf(paths: string[]): string {
  const depth = paths.reduce((deepest, path) => Math.max(deepest, path.split("/").length), 0);
  // What lies below a secret key would spell that key out.
  const all = new Set(paths);
  const isOutermost = (path: string): boolean => !parentsOf(path).some((parent) => all.has(parent));
  const record = [...all].filter(isOutermost).map((path) => path || "/").sort().join(",");
  if (record.length <= MAX_RECORD_LENGTH) return record;
  return recordOf([...all].map((path) => path.split("/").slice(0, depth - 1).join("/")));
}

function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** The paths that an object records, as `textsOf` writes them. */
export function secretFieldsOf(object: KubeObject): Set<string> {
  const paths = (textAt(object, SECRET_FIELDS) ?? "").split(",").map((path) => path.trim()).filter((path) => path);
  return new Set(paths.map((path) => path === "/" ? "" : path));
}
