import { isMapping, textAt, withValueAt } from "../base/data.ts";
import { isKind } from "../manifest/identity.ts";
import { NYL_GROUP } from "../manifest/nyl_api.ts";
import { type KubeObject, type Resource, withObject } from "../manifest/resource.ts";
import { textsOf } from "./texts.ts";
import type { SecretTracker } from "./tracker.ts";

/** Says where an object holds values from SOPS, so that a live diff can mask them after SOPS has forgotten them. */
const SECRET_FIELDS = ["metadata", "annotations", `${NYL_GROUP}/secret-fields`];

/** The resource with a record of the fields that come from secrets, if any do. */
export function withSecretFields(resource: Resource, secrets: SecretTracker): Resource {
  if (!secrets.mayHoldSecret(resource)) return resource;
  const { object } = resource;
  const isSecret = isKind(object, "", "Secret");
  // A Secret's values are masked anyway, so only its keys count. The cluster keeps them all under `data`.
  const keysOf = (values: unknown): string[] => isMapping(values) ? Object.keys(values) : [];
  const searched = isSecret ? { ...object, data: keysOf(object.data), stringData: keysOf(object.stringData) } : object;
  const found = textsOf(searched).filter(([path, text]) => secrets.comesFromSecret(resource, path, text));
  const paths = [...new Set(found.map(([path]) => isSecret && path === "/stringData" ? "/data" : path))];
  // What lies below a secret key would spell that key out.
  const outermost = paths.filter((path) => !paths.some((other) => path.startsWith(`${other}/`)));
  const record = outermost.map((path) => path || "/").sort().join(",");
  return record === "" ? resource : withObject(resource, withValueAt(object, SECRET_FIELDS, record));
}

/** The paths that an object records, as `textsOf` writes them. */
export function secretFieldsOf(object: KubeObject): Set<string> {
  const paths = (textAt(object, SECRET_FIELDS) ?? "").split(",").map((path) => path.trim()).filter((path) => path);
  return new Set(paths.map((path) => path === "/" ? "" : path));
}
