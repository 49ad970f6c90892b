import { valueAt } from "../../base/data.ts";
import type { KubeObject } from "../../manifest/resource.ts";

export function scaleToZero(base: KubeObject | undefined, head: KubeObject): string | undefined {
  const hasNoReplicas = (object: KubeObject): boolean => valueAt(object, ["spec", "replicas"]) === 0;
  return base && !hasNoReplicas(base) && hasNoReplicas(head) ? "is scaled to zero" : undefined;
}
