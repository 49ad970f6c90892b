import { compareText } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { builtInApiVersions } from "../manifest/api_versions.ts";
import type { Settings } from "./project_file.ts";
import type { Capabilities, Session } from "./session.ts";

/** What is known of the cluster: from `own`, else the command line, else Argo CD, else nyl.toml, which is read only if needed. */
export function capabilitiesOf(
  { capabilities, env }: Session,
  settings: () => Settings,
  own: Capabilities = {},
): Capabilities {
  const version = own.kubeVersion ?? capabilities.kubeVersion ??
    (env.KUBE_VERSION || settings().kubernetes?.kube_version);
  const apis = own.apiVersions ?? capabilities.apiVersions ??
    (env.KUBE_API_VERSIONS ? env.KUBE_API_VERSIONS.split(",") : settings().kubernetes?.api_versions);
  return { kubeVersion: version === undefined ? undefined : plainVersion(version), apiVersions: apis };
}

/** The arguments that describe the cluster to helm. kustomize takes the same with the prefix `--helm-`. */
export function capabilityArguments(
  session: Session,
  settings: () => Settings,
  own: Capabilities = {},
  prefix: string = "--",
): string[] {
  const { kubeVersion, apiVersions } = capabilitiesOf(session, settings, own);
  // A source's own list takes the place of the cluster's, and Argo CD's list is the cluster's.
  const isWhole = own.apiVersions !== undefined || Boolean(session.env.KUBE_API_VERSIONS);
  // A source's own version changes nothing in that list.
  const builtIn = isWhole ? [] : builtInApiVersions(capabilitiesOf(session, settings).kubeVersion ?? kubeVersion);
  const served = new Set([...apiVersions ?? session.customApis ?? [], ...builtIn]);
  return [
    ...kubeVersion === undefined ? [] : [`${prefix}kube-version=${kubeVersion}`],
    ...[...served].sort(compareText).map((api) => `${prefix}api-versions=${api}`),
  ];
}

/** Argo CD drops a vendor's suffix, which a chart's version constraints would take for a pre-release. */
function plainVersion(version: string): string {
  return /^v?(\d+\.\d+(\.\d+)?)([-+].*)?$/.exec(version.trim())?.[1] ??
    fail(`"${version}" is not a Kubernetes version`, { hint: "Write one such as 1.33.2." });
}
