// Says what nyl takes a root's Argo CD to be, and from where it has each fact.

import { HOME_CLUSTER } from "../argocd/clusters.ts";
import { type Installation, originOf, type Stated } from "../argocd/installation.ts";
import { helmMajorOf } from "../argocd/releases.ts";
import { compareText } from "../base/data.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { metadataText } from "../manifest/resource.ts";

const LONGEST_VALUE = 80;

/** The root's Argo CD, and each other one that the fleet deploys the settings of, and has Applications for. */
export function explainInstallations({ installation: home, members }: Fleet): string[] {
  const others = new Map<string, Installation>();
  for (const member of members) {
    const { installation } = member;
    if (member.kind === "root" || !installation?.hasConfigMap) continue;
    const isHome = member.parent.cluster.id === HOME_CLUSTER.id &&
      installation.namespace?.value === home.namespace?.value;
    const namespace = installation.namespace ? `in ${installation.namespace.value} ` : "";
    if (!isHome) others.set(`Argo CD ${namespace}on ${member.parent.cluster.name}`, installation);
  }
  return [["Argo CD", home] as const, ...others].flatMap(([title, it]) => ["", title, ...explainInstallation(it)]);
}

function explainInstallation(installation: Installation): string[] {
  const { version, namespace, settings, clusters, projects, repositories, plugins, gaps } = installation;
  const sorted = Object.entries(settings).sort(([a], [b]) => compareText(a, b));
  return [
    `  Version: ${
      version ? `${version.value}, with Helm ${helmMajorOf(version.value)} (${version.origin})` : "not known"
    }`,
    ...namespace ? [`  Namespace: ${describe(namespace)}`] : [],
    ...sorted.length === 0 ? ["  Settings: the defaults"] : [],
    ...titled("Settings", sorted.map(([key, it]) => `${key}: ${describe(it)}`)),
    ...titled("Clusters", clusters.map(({ name, server, origin }) => `${name} at ${server} (${origin})`)),
    ...titled("Projects", projects.map((it) => `${metadataText(it.object, "name")} (${originOf(it)})`)),
    ...titled(
      "Repositories",
      repositories.map(({ name, url, origin }) => `${name && `${name} at `}${url} (${origin})`),
    ),
    ...titled("Plugins", plugins.map(({ name, from }) => from === "table" ? `${name} (nyl.toml)` : name)),
    ...titled("In doubt", gaps),
  ];
}

export function titled(title: string, items: readonly string[]): string[] {
  return items.length > 0 ? [`  ${title}:`, ...items.map((item) => `    ${item}`)] : [];
}

function describe({ value, origin }: Stated): string {
  const lines = value.trim().split("\n");
  const isShort = lines.length === 1 && value.length <= LONGEST_VALUE;
  return `${isShort ? lines[0] : `${lines[0].slice(0, LONGEST_VALUE)} ...`} (${origin})`;
}
