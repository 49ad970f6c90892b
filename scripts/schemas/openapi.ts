import type { Cluster } from "../../tests/e2e/support/cluster.ts";

/** The keywords that Kubernetes uses to describe its own kinds. */
export interface Definition {
  $ref?: string;
  allOf?: Definition[];
  type?: string;
  format?: string;
  default?: unknown;
  enum?: string[];
  required?: string[];
  properties?: Record<string, Definition>;
  additionalProperties?: Definition;
  items?: Definition;
  "x-kubernetes-list-type"?: "atomic" | "map" | "set";
  "x-kubernetes-list-map-keys"?: string[];
}

/** A kind of which objects can be created. */
export interface Kind {
  apiVersion: string;
  kind: string;
  /** Where to post one. */
  path: string;
  definition: Definition;
}

export interface OpenApi {
  kinds: Kind[];
  /** By full name, such as `io.k8s.api.core.v1.Container`. */
  definitions: Record<string, Definition>;
}

interface Operation {
  "x-kubernetes-group-version-kind": { group: string; version: string; kind: string };
  "requestBody": { content: Record<string, { schema: Definition }> };
}

/** Everything that a server with default settings serves. */
export async function readOpenApi(cluster: Cluster): Promise<OpenApi> {
  const api: OpenApi = { kinds: [], definitions: {} };
  const names = Object.keys((await cluster.api("/openapi/v3")).paths).filter((name) => /^apis?\/(.+\/)?v\d/.test(name));
  for (const name of names.sort()) {
    const { paths, components } = await cluster.api(`/openapi/v3/${name}`);
    Object.assign(api.definitions, components.schemas);
    for (const [path, { post }] of Object.entries<{ post?: Operation }>(paths)) {
      // A path with an object's name in it is a subresource.
      if (!post || path.includes("{name}")) continue;
      const { group, version, kind } = post["x-kubernetes-group-version-kind"];
      api.kinds.push({
        apiVersion: group ? `${group}/${version}` : version,
        kind,
        path: path.replace("{namespace}", "default"),
        definition: Object.values(post.requestBody.content)[0].schema,
      });
    }
  }
  return api;
}

/** The full name of the definition that another refers to, if it refers to one. */
export function referenceIn({ $ref, allOf }: Definition): string | undefined {
  return ($ref ?? allOf?.[0].$ref)?.split("/").at(-1);
}
