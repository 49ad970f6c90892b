import { isMapping, listAt, own, textAt } from "../base/data.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { secretFieldsOf } from "../secrets/secret_fields.ts";
import { pathOfKey, textsOf } from "../secrets/texts.ts";
import { FIELD_MANAGER } from "./apply_set.ts";
import { placed, referenceTo } from "./objects.ts";

/** A live object's name and namespace, as far as its record says that they came from SOPS. */
export function secretNamesOf(live: KubeObject): string[] {
  const recorded = secretFieldsOf(live);
  return ["name", "namespace"].filter((key) => recorded.has(pathOfKey("/metadata", key)))
    .flatMap((key) => textAt(live, ["metadata", key]) ?? []);
}

/**
 * A live object and its successor, without the values that may once have come from SOPS and that the render does not
 * state. Where another tool wrote the object its record may not be complete, so in a release with secrets that is any value.
 */
export function withoutFormerSecrets(
  { live, next, rendered }: { live: KubeObject; next?: KubeObject; rendered?: KubeObject },
  hasSecrets: boolean,
): [live: KubeObject, next: KubeObject | undefined] {
  const recorded = secretFieldsOf(live);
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
      Object.entries(value).map((
        [key, it],
      ) => [suspect ? hide(path, key) : key, visit(it, pathOfKey(path, key), suspect)]),
    );
  }
  return [visit(live, "", false) as KubeObject, next && visit(next, "", false) as KubeObject];
}

/** Whether the object came from nyl apply, and from no other tool that deploys what nyl renders. */
function isRecordComplete(live: KubeObject): boolean {
  const managers = listAt(live, ["metadata", "managedFields"]).map((entry) => String(own(entry, "manager")));
  return managers.includes(FIELD_MANAGER) && !managers.some((name) => /^(argocd|kubectl|helm)/.test(name));
}
