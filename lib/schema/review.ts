// What the API server would say to an object. `check` and `plan` come in here.

import { textAt, valueAt } from "../base/data.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { objectionsTo } from "./check.ts";
import type { Objection } from "./objection.ts";
import type { Request } from "./request.ts";

export interface Review {
  objections: Objection[];
  /** Whether the object's kind is built in or has a known CRD. If not, only its size and its metadata were judged. */
  hasSchema: boolean;
  /** How many of a CRD's rules could not be evaluated. They never fail. */
  uncheckedRules: number;
}

const MOST_ANNOTATION_BYTES = 256 * 1024;

/** What the server has against an object on its own. */
export function reviewObject(object: KubeObject, request: Request): Promise<Review> {
  const found = objectionsTo(object, request, request.isPlaceholder ?? (() => false));
  const objections = found ?? [];
  if (request.mode === "client-side" && JSON.stringify(object).length > MOST_ANNOTATION_BYTES) {
    objections.push({
      rule: "too-large",
      verdict: "refused",
      path: [],
      message: "the object is too large for client-side apply, which copies it into an annotation of at most 256 KiB",
      hint: "Add the sync option ServerSideApply=true.",
    });
  }
  return Promise.resolve({ objections, hasSchema: found !== undefined, uncheckedRules: 0 });
}

/** What the server has against changing `base` into `head`, beyond what `reviewObject` finds in `head`. */
export function reviewUpdate(base: KubeObject, head: KubeObject, _request: Request): Promise<Review> {
  const path = ["spec", "selector", "matchLabels"];
  const labelsOf = (object: KubeObject): string => JSON.stringify(Object.entries(valueAt(object, path) ?? {}).sort());
  const objections: Objection[] = [];
  if (textAt(head, ["apiVersion"]) === "apps/v1" && labelsOf(base) !== labelsOf(head)) {
    objections.push({
      rule: "immutable-field",
      verdict: "refused",
      path: ["spec", "selector"],
      message: "spec.selector cannot be changed",
      hint:
        "Undo the change, give the object a new name, or recreate it with the sync options Force=true,Replace=true.",
    });
  }
  return Promise.resolve({ objections, hasSchema: true, uncheckedRules: 0 });
}
