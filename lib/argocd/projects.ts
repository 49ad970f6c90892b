// What an AppProject permits, as Argo CD's controller decides it.

import { listAt, textAt, valueAt } from "../base/data.ts";
import type { Identity } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { matchesGlob, matchesUrlGlob } from "./projects_glob.ts";

/** The lists of an AppProject's spec, with what it inherits. */
export interface Project {
  sourceRepos: string[];
  sourceNamespaces: string[];
  destinations: DestinationPattern[];
  clusterKinds: KindLists;
  namespacedKinds: KindLists;
}

interface DestinationPattern {
  name: string;
  server: string;
  namespace: string;
}

interface KindLists {
  allowed: KindPattern[] | "all";
  denied: KindPattern[];
}

interface KindPattern {
  group: string;
  kind: string;
  /** Empty stands for every name. */
  name: string;
}

/** An Application names its cluster in one way. The other is known only if the cluster's Secret is. */
export interface DestinationCluster {
  name?: string;
  server?: string;
}

/** What adds to a project's own lists. */
export interface Inherited {
  /** The AppProjects that argocd-cm's `globalProjects` applies to it. */
  globalProjects: KubeObject[];
  /** The URLs of the repositories whose Secrets name the project. */
  repositories: string[];
  /** The servers of the clusters whose Secrets name the project. */
  servers: string[];
}

export function readProject(appProject: KubeObject, { globalProjects, repositories, servers }: Inherited): Project {
  const list = (field: string): unknown[] =>
    [appProject, ...globalProjects].flatMap((project) => listAt(project, ["spec", field]));
  const kinds = (field: string): KindPattern[] => list(field).map(kindPattern);
  // An empty list of namespaced kinds allows none, and an absent one allows all.
  const limitsNamespacedKinds = Array.isArray(valueAt(appProject, ["spec", "namespaceResourceWhitelist"])) ||
    list("namespaceResourceWhitelist").length > 0;
  return {
    sourceRepos: [...list("sourceRepos").map(String), ...repositories],
    sourceNamespaces: listAt(appProject, ["spec", "sourceNamespaces"]).map(String),
    destinations: [
      ...list("destinations").map(destinationPattern),
      ...servers.map((server) => ({ name: "", server, namespace: "*" })),
    ],
    clusterKinds: { allowed: kinds("clusterResourceWhitelist"), denied: kinds("clusterResourceBlacklist") },
    namespacedKinds: {
      allowed: limitsNamespacedKinds ? kinds("namespaceResourceWhitelist") : "all",
      denied: kinds("namespaceResourceBlacklist"),
    },
  };
}

function field(item: unknown, key: string): string {
  return textAt(item, [key]) ?? "";
}

function kindPattern(item: unknown): KindPattern {
  return { group: field(item, "group"), kind: field(item, "kind"), name: field(item, "name") };
}

function destinationPattern(item: unknown): DestinationPattern {
  return { name: field(item, "name"), server: field(item, "server"), namespace: field(item, "namespace") };
}

/** A pattern that starts with `!` matches all that the rest of it does not, and forbids what the rest matches. */
function isDenial(pattern: string): boolean {
  return pattern.startsWith("!");
}

function matches(pattern: string, text: string): boolean {
  return isDenial(pattern) ? !matchesGlob(pattern.slice(1), text) : matchesGlob(pattern, text);
}

export function permitsRepository({ sourceRepos }: Project, repoUrl: string): boolean {
  const url = normalisedUrl(repoUrl);
  const covers = (pattern: string): boolean => matchesUrlGlob(normalisedUrl(pattern), url);
  const denials = sourceRepos.filter(isDenial);
  if (denials.length > 0) return !denials.some((pattern) => covers(pattern.slice(1)));
  return sourceRepos.some(covers);
}

/** Argo CD ignores case, `.git` and the two spellings of SSH. It tells SSH from HTTPS, and heeds a last slash. */
export function normalisedUrl(written: string): string {
  const url = written.trim().toLowerCase().replace(/\.git$/, "").replaceAll(" ", "%20");
  return /^[^/:]*@[^@]+$/.test(url) ? url.replace(":", "/") : url.replace(/^ssh:\/\//, "");
}

/** False only if the project forbids the destination whatever the unknown half of the cluster's identity is. */
export function permitsDestination(project: Project, cluster: DestinationCluster, namespace: string): boolean {
  const verdicts = project.destinations.map((pattern) => verdictOf(pattern, cluster, namespace));
  return verdicts.includes("permits") && !verdicts.includes("forbids");
}

function verdictOf(
  pattern: DestinationPattern,
  { name, server }: DestinationCluster,
  namespace: string,
): "permits" | "forbids" | "silent" {
  const mayMatchName = name === undefined ? pattern.name !== "" : matches(pattern.name, name);
  const mayMatchServer = server === undefined ? pattern.server !== "" : matches(pattern.server, server);
  const matchesNamespace = matches(pattern.namespace, namespace);
  if ((mayMatchName || mayMatchServer) && matchesNamespace) return "permits";

  const surelyMatchesServer = server === undefined ? pattern.server === "*" : mayMatchServer;
  const forbids = (isDenial(pattern.name) && !mayMatchName) ||
    (isDenial(pattern.server) && !mayMatchServer && matchesNamespace) ||
    (isDenial(pattern.namespace) && !matchesNamespace && surelyMatchesServer);
  return forbids ? "forbids" : "silent";
}

/** The list of the project's spec that keeps an object out, if one does. */
export function listAgainst(project: Project, object: Identity, scope: "cluster" | "namespace"): string | undefined {
  const { allowed, denied } = scope === "cluster" ? project.clusterKinds : project.namespacedKinds;
  const covers = ({ group, kind, name }: KindPattern): boolean =>
    matchesGlob(group, object.group) && matchesGlob(kind, object.kind) &&
    (name === "" || matchesGlob(name, object.name));
  if (denied.some(covers)) return `${scope}ResourceBlacklist`;
  return allowed === "all" || allowed.some(covers) ? undefined : `${scope}ResourceWhitelist`;
}

/**
 * Whether an Application that lives outside Argo CD's own namespace may use the project. A pattern between slashes is
 * a regular expression of .NET's dialect, which nyl does not run, so it is taken to match.
 */
export function permitsSourceNamespace({ sourceNamespaces }: Project, namespace: string): boolean {
  return sourceNamespaces.some((pattern) => /^\/.*\/$/.test(pattern) || matchesGlob(pattern, namespace));
}
