// Which helm and kustomize render a fleet's members, and whether that helm is the one that their Argo CD has.

import { helmMajorOf } from "../argocd/releases.ts";
import type { Fault } from "../base/fault.ts";
import { programVersion } from "../helm/version.ts";
import { isMeantForNyl } from "../manifest/nyl_api.ts";
import type { Inputs } from "../project/inputs.ts";
import type { Tool } from "../report/review.ts";
import { type Member, sourcesIn } from "./member.ts";
import type { Preview } from "./preview.ts";
import { mayRunHelm } from "./source_jobs.ts";

/** The programs that rendering some members takes. One that is not installed has rendered nothing, and is left out. */
export async function toolsOf({ session, baseHelm }: Preview, members: readonly Member[]): Promise<Tool[]> {
  const inputs = members.flatMap(sourcesIn).map((source) => source.inputs);
  const tools: Tool[] = [];
  const helm = inputs.some(namesChart) ? await versionIfInstalled("helm", session) : undefined;
  if (helm !== undefined) {
    const baseVersion = baseHelm && await programVersion("helm", { ...session, helm: baseHelm });
    tools.push({ name: "helm", version: helm, baseVersion });
  }
  const kustomize = inputs.some(namesKustomization) ? await versionIfInstalled("kustomize", session) : undefined;
  if (kustomize !== undefined) tools.push({ name: "kustomize", version: kustomize });
  return tools;
}

/**
 * A warning for each Argo CD that has another major version of Helm than the one that renders its charts here. A source
 * that nyl renders does not count, since the sidecar's image has a helm of its own.
 */
export async function helmMismatches({ session, baseHelm }: Preview, members: readonly Member[]): Promise<Fault[]> {
  const withCharts = members.filter((it) => sourcesIn(it).some(({ inputs }) => !inputs.nyl && mayRunHelm(inputs)));
  const versions = new Map(
    withCharts.flatMap(({ installation }) => installation?.version ?? []).map((it) => [it.value, it]),
  );
  const used = versions.size > 0 ? await versionIfInstalled("helm", session) : undefined;
  if (used === undefined) return [];
  // With another helm for the base, the one for the head is meant to be that of a later Argo CD.
  const candidates = baseHelm ? [used, await programVersion("helm", { ...session, helm: baseHelm })] : [used];
  return [...versions.values()].filter(({ value }) => !candidates.some((it) => parseInt(it) === helmMajorOf(value)))
    .map(({ value, origin }) => ({
      message: `charts were rendered with helm ${used}, but Argo CD ${value} (from ${origin}) has Helm ${
        helmMajorOf(value)
      }`,
      hint: `They render some charts differently. Pass --helm with the path of Helm ${helmMajorOf(value)}.`,
    }));
}

function versionIfInstalled(name: "helm" | "kustomize", session: Preview["session"]): Promise<string | undefined> {
  return programVersion(name, session).catch(() => undefined);
}

function namesChart({ kind, mayHaveCharts, nyl }: Inputs): boolean {
  const isChart = (apiVersion: string, kind: string): boolean =>
    kind === "HelmChart" || apiVersion.startsWith("components.");
  return kind === "helm" || mayHaveCharts === true ||
    (nyl?.resources ?? []).some(({ object }) => isChart(object.apiVersion, object.kind));
}

function namesKustomization({ kind, nyl }: Inputs): boolean {
  return kind === "kustomize" ||
    (nyl?.resources ?? []).some(({ object }) => isMeantForNyl(object) && object.kind === "Kustomization");
}
