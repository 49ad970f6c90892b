import { isClusterSecret } from "../argocd/installation.ts";
import { fail } from "../base/fault.ts";
import { readResources, type Resource } from "../manifest/resource.ts";

export const GET_CLUSTER_SECRETS = "kubectl get secrets -n argocd -l argocd.argoproj.io/secret-type=cluster -o yaml";

/** The cluster Secrets in a file that the user gave. */
export function parseClusterSecrets(text: string, file: string): Resource[] {
  const secrets = readResources({ file, text, secret: true }).filter(({ object }) => isClusterSecret(object));
  if (secrets.length > 0) return secrets;
  fail("holds no Secret of a cluster", { file, hint: `Get them with: ${GET_CLUSTER_SECRETS}` });
}
