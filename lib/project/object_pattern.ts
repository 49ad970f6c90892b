// How a waiver or an allowance names objects: KIND/NAMESPACE/NAME, or KIND/NAME outside namespaces, with wildcards.

import type { Identity } from "../manifest/identity.ts";
import { segmentMatcher } from "../repository/glob.ts";

export const OBJECT_PATTERN = /^[^\s/]+\/(?:[^\s/]+\/)?[^\s/]+$/;
export const OBJECT_PATTERN_FORM = "KIND/NAMESPACE/NAME, or KIND/NAME for an object that has no namespace";

/** The pattern that names exactly this object: `PersistentVolumeClaim/shop/data`. */
export function objectPatternOf({ kind, namespace, name }: Identity): string {
  return namespace === "" ? `${kind}/${name}` : `${kind}/${namespace}/${name}`;
}

/** A test for the objects that a pattern names. As with kubectl, the case of the kind does not matter. */
export function objectMatcher(pattern: string): (identity: Identity) => boolean {
  const parts = pattern.split("/");
  const isKind = segmentMatcher(parts[0].toLowerCase());
  const isNamespace = segmentMatcher(parts.length === 3 ? parts[1] : "");
  const isName = segmentMatcher(parts[parts.length - 1]);
  return ({ kind, namespace, name }) => isKind(kind.toLowerCase()) && isNamespace(namespace) && isName(name);
}
