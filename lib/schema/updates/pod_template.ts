import { type FieldPath, valueAt } from "../../base/data.ts";
import type { KubeObject } from "../../manifest/resource.ts";
import { podTemplateSchema } from "../built_in.ts";
import { differencesIn } from "./differences.ts";

/** Whether the server stores the same pod template for both, so that the change replaces no pod. */
export function samePodTemplate(base: KubeObject, head: KubeObject, path: FieldPath = ["spec", "template"]): boolean {
  const pair = { path, schema: podTemplateSchema(), base: valueAt(base, path), head: valueAt(head, path) };
  return differencesIn(pair).length === 0;
}
