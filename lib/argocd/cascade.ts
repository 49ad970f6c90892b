import { listAt } from "../base/data.ts";
import type { KubeObject } from "../manifest/resource.ts";

/** Whether deleting an Application deletes its workloads too. */
export function cascades(object: KubeObject): boolean {
  return listAt(object, ["metadata", "finalizers"]).some((it) => /^resources-finalizer\.argocd\./.test(String(it)));
}
