import type { Resource } from "../manifest/resource.ts";

/** Kinds to keep or to drop, each written `Kind` or `apiVersion/Kind`. */
export interface KindFilter {
  keep: boolean;
  kinds: string[];
}

export function filterKinds(resources: Resource[], filter: KindFilter | undefined): Resource[] {
  if (!filter) return resources;
  const passes = passesKindFilter(filter);
  return resources.filter(({ object }) => passes(object));
}

export function passesKindFilter(filter: KindFilter): (type: { apiVersion: string; kind: string }) => boolean {
  // As with kubectl, case does not count: `--exclude-kind secret` must not let Secrets through.
  const kinds = new Set(filter.kinds.map((kind) => kind.toLowerCase()));
  return ({ apiVersion, kind }) =>
    filter.keep === (kinds.has(kind.toLowerCase()) || kinds.has(`${apiVersion}/${kind}`.toLowerCase()));
}
