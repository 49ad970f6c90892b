import type { Resource } from "../manifest/resource.ts";

/** Kinds to keep or to drop, each written `Kind` or `apiVersion/Kind`. */
export interface KindFilter {
  keep: boolean;
  kinds: string[];
}

export function filterKinds(resources: Resource[], filter: KindFilter | undefined): Resource[] {
  if (!filter) return resources;
  return resources.filter(({ object: { apiVersion, kind } }) =>
    filter.keep === (filter.kinds.includes(kind) || filter.kinds.includes(`${apiVersion}/${kind}`))
  );
}
