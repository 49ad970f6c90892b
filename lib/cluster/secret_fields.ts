import { isMapping, listAt, own, withValueAt } from "../base/data.ts";
import { groupOf, isKind } from "../manifest/identity.ts";
import { NYL_API } from "../manifest/nyl_api.ts";
import type { KubeObject } from "../manifest/resource.ts";
import type { SecretTest } from "../report/mask.ts";
import { FIELD_MANAGER } from "./apply_set.ts";
import { annotationList } from "./objects.ts";

/** Says where an applied object holds values from SOPS, so that a diff can hide them after SOPS has forgotten them. */
export const SECRET_FIELDS = `${groupOf(NYL_API)}/secret-fields`;
const FORMER = "*** (before)";
/** Anything shorter counts only as a word of its own, or nearly every value would hold it. */
const MIN_EMBEDDED_LENGTH = 3;

/** Finds decrypted values within text, also where that text was encoded as a whole. */
export function secretTest(decrypted: ReadonlySet<string>): SecretTest | undefined {
  if (decrypted.size === 0) return undefined;
  const secrets = [...decrypted];
  const holds = (text: string): boolean =>
    secrets.some((secret) =>
      text.includes(secret) &&
      (secret.length >= MIN_EMBEDDED_LENGTH || text === secret || text.split(/[^\w.-]+/).includes(secret))
    );
  const isBase64 = (text: string): boolean => text.length % 4 === 0 && /^[A-Za-z0-9+/]{6,}={0,2}$/.test(text);
  return (text) => holds(text) || (isBase64(text) && holds(new TextDecoder().decode(Uint8Array.fromBase64(text))));
}

/** A path has no list positions, since items move: `/spec/containers/env/value`. */
function below(path: string, key: string): string {
  return `${path}/${encodeURIComponent(key)}`;
}

/** Every value with its path, and every key with the path of its mapping. */
function* textsOf(value: unknown, path: string = ""): Generator<[path: string, text: string]> {
  if (Array.isArray(value)) { for (const item of value) yield* textsOf(item, path); }
  else if (!isMapping(value)) yield [path, String(value)];
  else {
    for (const [key, item] of Object.entries(value)) {
      yield [path, key];
      yield* textsOf(item, below(path, key));
    }
  }
}

export function withSecretFields(object: KubeObject, isSecret: SecretTest | undefined): KubeObject {
  if (!isSecret) return object;
  const open = isKind(object, "", "Secret") ? withValueAt(object, ["data"], undefined) : object;
  const paths = [...new Set([...textsOf(open)].filter(([, text]) => isSecret(text)).map(([path]) => path))];
  // What lies below a secret key would spell that key out.
  const outermost = paths.filter((path) => !paths.some((other) => path.startsWith(`${other}/`)));
  const record = outermost.map((path) => path || "/").sort().join(",");
  return withValueAt(object, ["metadata", "annotations", SECRET_FIELDS], record || undefined) as KubeObject;
}

/**
 * `live` without the values that may once have come from SOPS and are not in `next`. Where others wrote the object there
 * is no record to go by, so in a release that has secrets that is every value that goes away.
 */
export function withoutFormerSecrets(live: KubeObject, next: KubeObject | undefined, hasSecrets: boolean): KubeObject {
  const managers = listAt(live, ["metadata", "managedFields"]).map((entry) => String(own(entry, "manager")));
  const unrecorded = !managers.includes(FIELD_MANAGER) || managers.some((name) => /^(argocd|kubectl|helm)/.test(name));
  const recorded = new Set(annotationList(live, SECRET_FIELDS).map((path) => path === "/" ? "" : path));
  if (recorded.size === 0 && !(hasSecrets && unrecorded)) return live;

  const { apiVersion, kind, metadata } = live;
  const identity = {
    apiVersion,
    kind,
    metadata: { name: own(metadata, "name"), namespace: own(metadata, "namespace") },
  };
  const staying = new Set([...textsOf([identity, next])].map(([path, text]) => `${path} ${text}`));
  const hide = (path: string, value: unknown): unknown => staying.has(`${path} ${value}`) ? value : FORMER;
  function visit(value: unknown, path: string, inRecorded: boolean): unknown {
    const suspect = inRecorded || recorded.has(path);
    if (Array.isArray(value)) return value.map((item) => visit(item, path, suspect));
    if (!isMapping(value)) return suspect || (hasSecrets && unrecorded) ? hide(path, value) : value;
    return Object.fromEntries(
      Object.entries(value).map(([key, it]) => [suspect ? hide(path, key) : key, visit(it, below(path, key), suspect)]),
    );
  }
  return visit(live, "", false) as KubeObject;
}
