import type { Fault } from "../../base/fault.ts";
import type { Loaded } from "../../load/load.ts";
import { repeatedKeyFaults, type Resource } from "../../manifest/resource.ts";

/** Each key that stands twice in one mapping, in a release's files or in what its charts print. */
export function repeatedKeys(loaded: Loaded, rendered: Resource[]): Fault[] {
  const repeating = [...loaded.resources, ...rendered].filter(({ repeatsKey }) => repeatsKey);
  return [...new Map(repeating.map((it) => [it.document, it])).values()].flatMap((resource) =>
    repeatedKeyFaults(resource).map((fault) =>
      resource.origin ? { ...fault, message: `in ${resource.origin}: ${fault.message}` } : fault
    )
  );
}
