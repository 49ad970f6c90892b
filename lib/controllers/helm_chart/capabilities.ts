import { compareText } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import type { Context } from "../../project/context.ts";

/** The arguments that describe the cluster: from the command line, else Argo CD, else nyl.toml. */
export function capabilityArguments(context: Context): string[] {
  const { capabilities, env } = context.session;
  const version = capabilities.kubeVersion ??
    (env.KUBE_VERSION || context.project().settings.kubernetes?.kube_version);
  const apis = capabilities.apiVersions ??
    (env.KUBE_API_VERSIONS ? env.KUBE_API_VERSIONS.split(",") : context.project().settings.kubernetes?.api_versions);
  return [
    ...version === undefined ? [] : [`--kube-version=${plainVersion(version)}`],
    ...[...new Set(apis)].sort(compareText).map((api) => `--api-versions=${api}`),
  ];
}

/** Argo CD drops a vendor's suffix, which a chart's version constraints would take for a pre-release. */
function plainVersion(version: string): string {
  return /^v?(\d+\.\d+(\.\d+)?)([-+].*)?$/.exec(version.trim())?.[1] ??
    fail(`"${version}" is not a Kubernetes version`, { hint: "Write one such as 1.33.2." });
}
