import { cpSync } from "node:fs";
import type { Application } from "./case.ts";
import { git, REPO_URL } from "./fixtures.ts";
import type { Run } from "./measure.ts";

/** `nyl cmp` as Argo CD starts it under `inline`: it is sent the Application's folder, and reads the rest from Git. */
export function pluginCall(nyl: string, root: string, { metadata, spec: { source, destination } }: Application): Run {
  const sent = `${root}/../_cmp_server/${metadata.name}`;
  cpSync(`${root}/${source.path}`, sent, { recursive: true });
  const env = {
    ARGOCD_APP_NAME: metadata.name,
    ARGOCD_APP_NAMESPACE: destination.namespace,
    ARGOCD_APP_SOURCE_PATH: source.path!,
    ARGOCD_APP_SOURCE_REPO_URL: REPO_URL,
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `url.file://${root}.insteadOf`,
    GIT_CONFIG_VALUE_0: REPO_URL,
    ARGOCD_APP_REVISION: git(root, "rev-parse", "HEAD").trim(),
    NYL_ARGOCD_VERSION: "3.4.3",
    NYL_CACHE_DIR: `${root}/../cache`,
    ARGOCD_APP_SOURCE_TARGET_REVISION: "HEAD",
    ...Object.fromEntries(source.plugin.env.map(({ name, value }) => [`ARGOCD_ENV_${name}`, value])),
  };
  return { argv: [nyl, "cmp"], cwd: sent, env };
}
