// A lock file holds a digest of the dependencies that it was made for. Helm refuses to build from one that is out of date.

import { compareText, isMapping, listAt, own, textAt } from "../base/data.ts";
import { host } from "../host/mod.ts";

/**
 * Whether a lock was made for these dependencies, which are the items as Chart.yaml has them. A chart of apiVersion v1
 * may also have the lock of Helm 2, whose digest leaves out the locked versions.
 */
export function isInSync(lock: unknown, declared: unknown[], apiVersion: string): boolean {
  const digest = textAt(lock, ["digest"]);
  const wanted = declared.map(asHelmWrites);
  const locked = listAt(lock, ["dependencies"]).map(asHelmWrites);
  return digest === digestOf([wanted, locked]) ||
    (apiVersion === "v1" && digest === digestOf({ dependencies: wanted }));
}

/** The fields in Helm's order, without the empty ones that it leaves out. */
function asHelmWrites(dependency: unknown): unknown {
  const text = (key: string): string => String(own(dependency, key) ?? "").replace(/\s/g, " ");
  const tags = listAt(dependency, ["tags"]).map(String);
  const imports = listAt(dependency, ["import-values"]).map(withSortedKeys);
  return {
    "name": text("name"),
    "version": text("version") || undefined,
    "repository": text("repository"),
    "condition": text("condition") || undefined,
    "tags": tags.length > 0 ? tags : undefined,
    "enabled": own(dependency, "enabled") || undefined,
    "import-values": imports.length > 0 ? imports : undefined,
    "alias": text("alias") || undefined,
  };
}

function withSortedKeys(value: unknown): unknown {
  return isMapping(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b))) : value;
}

/** Go's JSON has escapes for the signs of HTML, which are common in ranges such as `>=1.2`. */
function digestOf(value: unknown): string {
  const json = JSON.stringify(value).replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
  return `sha256:${host.sha256(json)}`;
}
