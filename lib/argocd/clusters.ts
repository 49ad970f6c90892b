// An Application names its cluster by URL or by name. A cluster's Secret says which URL a name stands for.

import { textAt } from "../base/data.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { LOCAL_CLUSTER } from "./application_source.ts";
import type { Cluster } from "./installation.ts";

/** The cluster that an Application deploys to. */
export interface Destination {
  /** The same for every way to name one cluster: its URL, or its name if no Secret gives the URL. */
  readonly id: string;
  /** The name or the URL, as the Application writes it. */
  readonly name: string;
}

/** The cluster in which a root's Argo CD runs. */
export const HOME_CLUSTER: Destination = { id: LOCAL_CLUSTER.name, name: LOCAL_CLUSTER.name };

/**
 * Where an Application deploys to. `home` is the cluster in which the Application itself lives, which is what
 * `in-cluster` means to it, and `clusters` are the Secrets there.
 */
export function destinationOf(application: KubeObject, home: Destination, clusters: readonly Cluster[]): Destination {
  const name = textAt(application, ["spec", "destination", "name"]);
  const written = name || normalizeServer(textAt(application, ["spec", "destination", "server"]) ?? "");
  const registered = name ? clusters.find((cluster) => cluster.name === name) : undefined;
  const id = registered?.server ? normalizeServer(registered.server) : written;
  return ["", LOCAL_CLUSTER.name, LOCAL_CLUSTER.server].includes(id) ? home : { id, name: written };
}

/**
 * Whether an Application's destinations at the base and at the head are one cluster. A change that adds or removes the
 * cluster's Secret moves nothing, although the URL is then known on one side only.
 */
export function isSameCluster(base: Destination, head: Destination): boolean {
  return base.id === head.id || base.id === head.name || base.name === head.id;
}

function normalizeServer(url: string): string {
  return url.replace(/\/+$/, "");
}
