/**
 * Kubernetes' OpenAPI is wrong about its own rules: it calls `roleRef.apiGroup` required, which has a default, and says
 * nothing of labels. So each rule is tried out, at each place of each kind, on an object that holds only that field.
 */

import type { Cluster } from "../../tests/e2e/support/cluster.ts";
import type { Kind } from "./openapi.ts";

/** A place in the objects of one kind. */
export interface Probe {
  below(step: string | number): Probe;
  /** The server's complaints about an object with `value` at this place. */
  complaints(value: unknown): Promise<string[]>;
}

export function probeOf(cluster: Cluster, kind: Kind, path: (string | number)[] = []): Probe {
  return {
    below: (step) => probeOf(cluster, kind, [...path, step]),
    async complaints(value) {
      const body = path.reduceRight((inner, step) => typeof step === "number" ? [inner] : { [step]: inner }, value);
      const { metadata, ...rest } = body as { metadata?: object };
      const object = { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name: "a", ...metadata }, ...rest };
      const causes: { field: string; message: string }[] = (await cluster.dryRun(kind.path, object)).details?.causes;
      return causes?.map(({ field, message }) => `${field}: ${message}`) ?? [];
    },
  };
}

/** Whether the server has a complaint about a mapping without `field` that it does not have when that is `sample`. */
export async function isRequired(mapping: Probe, field: string, sample: unknown): Promise<boolean> {
  const [without, given] = await Promise.all([mapping.complaints({}), mapping.complaints({ [field]: sample })]);
  const place = (complaint: string): string => complaint.split(":")[0];
  return without.some((it) => !given.includes(it) && new RegExp(`(^|\\.)${field}$`, "i").test(place(it)));
}

/** It breaks every rule for text, and is easy to find in a complaint. */
export const BAD_TEXT = "Not a valid text at all!";

/** What the server says against `BAD_TEXT`, which `value` is or holds. */
export async function objections(probe: Probe, value: unknown): Promise<string> {
  const quoted = new RegExp(`^[^:]*: (Invalid|Unsupported) value: "${BAD_TEXT}"`);
  return (await probe.complaints(value)).filter((it) => quoted.test(it)).join("\n");
}
