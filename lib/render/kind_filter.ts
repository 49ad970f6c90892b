import type { Resource } from "../manifest/resource.ts";

/** Kinds to keep or to drop, each written `Kind` or `apiVersion/Kind`. */
export interface KindFilter {
  keep: boolean;
  kinds: string[];
}

export function filterKinds(resources: Resource[], filter: KindFilter | undefined): Resource[] {
  if (!filter) return resources;
  // As with kubectl, case does not count: `--exclude-kind secret` must not let Secrets through.
  const kinds = new Set(filter.kinds.map((kind) => kind.toLowerCase()));
  return resources.filter(({ object: { apiVersion, kind } }) =>
    filter.keep === (kinds.has(kind.toLowerCase()) || kinds.has(`${apiVersion}/${kind}`.toLowerCase()))
  );
}
