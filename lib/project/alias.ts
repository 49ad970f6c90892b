import { groupOf } from "../manifest/identity.ts";
import { isNylApi } from "../manifest/nyl_api.ts";

/**
 * Whether a kind of this API version may be an alias. Kubernetes', Argo's and Nyl's own may not, so that a release
 * with nothing else in it does not depend on nyl.toml.
 */
export function mayBeAlias(apiVersion: string): boolean {
  const group = groupOf(apiVersion);
  return group.includes(".") && !group.endsWith(".k8s.io") && group !== "argoproj.io" && !isNylApi(apiVersion);
}
