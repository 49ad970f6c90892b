import { textAt } from "../base/data.ts";
import { outputOf } from "../base/program.ts";
import { groupOf } from "../manifest/identity.ts";
import type { Capabilities } from "../project/session.ts";
import type { Api } from "./api.ts";
import { type Kubectl, parseJson } from "./kubectl.ts";

/** `given`, with what it leaves open read from the cluster. */
export async function readCapabilities(kubectl: Kubectl, api: Api, given: Capabilities): Promise<Capabilities> {
  const [kubeVersion, apiVersions] = await Promise.all([
    given.kubeVersion ?? readVersion(kubectl),
    given.apiVersions ?? readApiVersions(api),
  ]);
  return { kubeVersion, apiVersions };
}

async function readVersion(kubectl: Kubectl): Promise<string | undefined> {
  const text = outputOf(await kubectl.run(["get", "--raw=/version"]), "read the cluster's version");
  return textAt(parseJson(text), ["gitVersion"]);
}

/** As Helm lists them: `apps/v1`, and `apps/v1/Deployment` too. */
async function readApiVersions(api: Api): Promise<string[]> {
  const answering = new Set([...api.kinds.values()].map(({ apiVersion }) => groupOf(apiVersion)));
  const versions = (await api.versions()).filter((version) => answering.has(groupOf(version)));
  const groups = Map.groupBy(versions, groupOf);
  const preferred = Map.groupBy(api.kinds.values(), ({ apiVersion }) => apiVersion);
  const named = await Promise.all(versions.map(async (version) => {
    const isOnlyVersion = groups.get(groupOf(version))!.length === 1;
    const kinds = isOnlyVersion ? preferred.get(version)?.map(({ kind }) => kind) ?? [] : await api.kindsIn(version);
    return [version, ...kinds.map((kind) => `${version}/${kind}`)];
  }));
  return named.flat().sort();
}
