// The limits on the size of any object.

import { isMapping, own, valueAt } from "../base/data.ts";
import { emitJson } from "../manifest/emit.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { type Objection, objectionAt } from "./objection.ts";
import type { ApplyMode } from "./request.ts";

const KIB = 1024;
const MOST_IN_ANNOTATIONS = 256 * KIB;
const MOST_IN_REQUEST = 3 * KIB * KIB;
/** etcd's default, which a cluster may have raised. */
const MOST_IN_STORE = 1.5 * KIB * KIB;
/** Characters of JSON. Each takes at most six bytes as Go writes it, and three more if it stands in an annotation. */
const SURELY_SMALL = 16 * KIB;
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

const encoder = new TextEncoder();

export function checkSize(object: KubeObject, mode: ApplyMode): Objection[] {
  const json = emitJson(object);
  if (json.length < SURELY_SMALL) return [];
  const annotations = valueAt(object, ["metadata", "annotations"]);
  const inAnnotations = Object.entries(isMapping(annotations) ? annotations : {})
    .filter(([key]) => key !== LAST_APPLIED)
    .reduce((sum, [key, value]) => sum + bytesOf(key) + bytesOf(typeof value === "string" ? value : ""), 0);
  if (inAnnotations > MOST_IN_ANNOTATIONS) {
    const what = `take ${inKib(inAnnotations)}, and may take 256 KiB`;
    return [objectionAt(["metadata", "annotations"], what, { rule: "too-large" })];
  }
  // kubectl leaves an earlier copy out of the one that it makes.
  const earlierCopy = own(annotations, LAST_APPLIED);
  const size = bytesAsGoWrites(json) - (earlierCopy === undefined ? 0 : bytesAsGoWrites(emitJson(earlierCopy)));
  const tooLarge = (limit: string, verdict: Objection["verdict"], hint: string): Objection[] => [
    objectionAt([], `takes ${inKib(size)}, and ${limit}`, { rule: "too-large", verdict, hint }),
  ];
  if (size > MOST_IN_REQUEST) return tooLarge("the server reads at most 3 MiB", "refused", "Split it up.");
  if (mode === "client-side" && LAST_APPLIED.length + size + inAnnotations > MOST_IN_ANNOTATIONS) {
    const limit = "client-side apply copies it into its annotations, which may take 256 KiB";
    return tooLarge(limit, "refused", "Add the sync option ServerSideApply=true.");
  }
  return size > MOST_IN_STORE ? tooLarge("etcd stores at most 1.5 MiB by default", "doubtful", "Split it up.") : [];
}

export function inKib(bytes: number): string {
  return `${Math.ceil(bytes / KIB)} KiB`;
}

/** In UTF-8. */
export function bytesOf(text: string): number {
  return encoder.encode(text).length;
}

/** Go writes each of these characters of a JSON text as an escape of six. */
function bytesAsGoWrites(json: string): number {
  return bytesOf(json.replace(/[<>&\u2028\u2029]/g, "\\u0000"));
}
