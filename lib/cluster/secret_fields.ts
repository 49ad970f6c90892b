import { isMapping, listAt, own, textAt, withValueAt } from "../base/data.ts";
import { groupOf, isKind } from "../manifest/identity.ts";
import { NYL_API } from "../manifest/nyl_api.ts";
import type { KubeObject } from "../manifest/resource.ts";
import type { SecretTest } from "../report/mask.ts";
import { FIELD_MANAGER } from "./apply_set.ts";
import { annotationList, placed, referenceTo } from "./objects.ts";

/** Says where an applied object holds values from SOPS, so that a diff can hide them after SOPS has forgotten them. */
const SECRET_FIELDS = `${groupOf(NYL_API)}/secret-fields`;

/** A path has no list positions, since items move: `/spec/containers/env/value`. */
function below(path: string, key: string): string {
  return `${path}/${encodeURIComponent(key)}`;
}

/** Every value with its path, and every key with the path of its mapping. */
export function* textsOf(value: unknown, path: string = ""): Generator<[path: string, text: string, isKey?: true]> {
  if (Array.isArray(value)) yield* value.values().flatMap((item) => textsOf(item, path));
  else if (!isMapping(value)) yield [path, String(value)];
  else {
    for (const [key, item] of Object.entries(value)) {
      yield [path, key, true];
      yield* textsOf(item, below(path, key));
    }
  }
}

export function withSecretFields(object: KubeObject, isSecret: SecretTest | undefined): KubeObject {
  if (!isSecret) return object;
  // A Secret's values are masked anyway.
  const open = isKind(object, "", "Secret") ? { ...object, data: Object.keys(object.data ?? {}) } : object;
  const paths = [...new Set([...textsOf(open)].filter(([, text]) => isSecret(text)).map(([path]) => path))];
  // What lies below a secret key would spell that key out.
  const outermost = paths.filter((path) => !paths.some((other) => path.startsWith(`${other}/`)));
  const record = outermost.map((path) => path || "/").sort().join(",");
  return withValueAt(object, ["metadata", "annotations", SECRET_FIELDS], record || undefined) as KubeObject;
}

/** A live object's name and namespace, as far as its record says that they came from SOPS. */
export function secretNamesOf(live: KubeObject): string[] {
  const recorded = annotationList(live, SECRET_FIELDS);
  return ["name", "namespace"].filter((key) => recorded.includes(below("/metadata", key)))
    .flatMap((key) => textAt(live, ["metadata", key]) ?? []);
}

/**
 * A live object and its successor, without the values that may once have come from SOPS and that the render does not
 * state. Where others wrote the object there is no record to go by, so in a release with secrets that is any value.
 */
export function withoutFormerSecrets(
  { live, next, rendered }: { live: KubeObject; next?: KubeObject; rendered?: KubeObject },
  hasSecrets: boolean,
): [live: KubeObject, next: KubeObject | undefined] {
  const recorded = new Set(annotationList(live, SECRET_FIELDS).map((path) => path === "/" ? "" : path));
  const suspectsAll = hasSecrets && !isRecordComplete(live);
  if (recorded.size === 0 && !suspectsAll) return [live, next];

  const entries = (value: unknown): Set<string> => new Set(textsOf(value).map(([path, text]) => `${path} ${text}`));
  const { apiVersion, kind, metadata } = referenceTo(placed(live));
  const reference = { apiVersion, kind, ...secretNamesOf(live).length === 0 && { metadata } };
  const former = entries(live).difference(entries([reference, rendered]));
  // A field that another manager owns outlives the apply, and so stands on both sides.
  const carried = entries(next);
  function hide(path: string, value: unknown): unknown {
    const entry = `${path} ${value}`;
    return !former.has(entry) ? value : carried.has(entry) ? "***" : "*** (before)";
  }
  function visit(value: unknown, path: string, inRecorded: boolean): unknown {
    const suspect = inRecorded || recorded.has(path);
    if (Array.isArray(value)) return value.map((item) => visit(item, path, suspect));
    if (!isMapping(value)) return suspect || suspectsAll ? hide(path, value) : value;
    return Object.fromEntries(
      Object.entries(value).map(([key, it]) => [suspect ? hide(path, key) : key, visit(it, below(path, key), suspect)]),
    );
  }
  return [visit(live, "", false) as KubeObject, next && visit(next, "", false) as KubeObject];
}

/** Whether the object came from nyl apply, and from no other tool that deploys what nyl renders. */
function isRecordComplete(live: KubeObject): boolean {
  const managers = listAt(live, ["metadata", "managedFields"]).map((entry) => String(own(entry, "manager")));
  return managers.includes(FIELD_MANAGER) && !managers.some((name) => /^(argocd|kubectl|helm)/.test(name));
}
