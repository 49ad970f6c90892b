import { textAt } from "../base/data.ts";
import type { KubeObject } from "./resource.ts";

export function annotationOf(object: KubeObject, key: string): string | undefined {
  return textAt(object.metadata, ["annotations", key]);
}

/** The items of a comma-separated annotation. */
export function annotationList(object: KubeObject, key: string): string[] {
  return annotationOf(object, key)?.split(",").map((item) => item.trim()).filter((item) => item !== "") ?? [];
}
