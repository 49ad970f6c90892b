import { withValueAt } from "../base/data.ts";
import { type Fault, formatPlace } from "../base/fault.ts";
import { formatIdentity, groupOf, isCrd, type Scope, scopeAmong } from "../manifest/identity.ts";
import { lastCopies, type Repeat, repeatWarnings } from "../manifest/repeats.ts";
import { metadataText, placeOf, type Resource, withObject } from "../manifest/resource.ts";
import type { Context } from "../project/context.ts";

/** The steps that need the whole render in view: namespaces are filled in, and each object is left in once. */
export function placeObjects(
  resources: Resource[],
  defaultNamespace: string | undefined,
  context: Context,
): Resource[] {
  const scope = scopeAmong(resources);
  const placed = lastCopies(resources.map((resource) => withNamespace(resource, scope)), defaultNamespace, faultOf);
  context.notes.warnings.push(...repeatWarnings(placed.repeats));
  return placed.resources;
}

function withNamespace(resource: Resource, scope: Scope): Resource {
  const { object, defaultNamespace } = resource;
  if (defaultNamespace === undefined || metadataText(object, "namespace") !== undefined) return resource;
  if (scope(groupOf(object.apiVersion), object.kind) === "cluster") return resource;
  return withObject(resource, withValueAt(object, ["metadata", "namespace"], defaultNamespace));
}

/**
 * The last copy wins only where the user cannot remove one: within the output of one chart, and for a CRD that two
 * charts bring alike. Any other repeat is a fault.
 */
function faultOf({ identity, earlier, later, isAlike }: Repeat): Fault | undefined {
  const inOneOutput = earlier.document.source === later.document.source;
  if (earlier.origin && later.origin && (inOneOutput || (isAlike && isCrd(later.object)))) return undefined;
  return {
    ...placeOf(later),
    message: `${formatIdentity(identity)} is defined twice; the first is at ${formatPlace(placeOf(earlier))}`,
    hint: hintFor(later) ?? hintFor(earlier) ?? "Remove or rename one.",
  };
}

function hintFor({ clashHint, origin }: Resource): string | undefined {
  return clashHint ?? (origin && `One comes from ${origin}.`);
}
