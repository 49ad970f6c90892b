import { cached } from "../base/data.ts";
import { slipFor } from "../base/nearest.ts";
import { satisfies } from "../base/version_range.ts";
import { groupOf } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { builtInKinds, KUBERNETES_RELEASE } from "./built_in.ts";
import { definitionOf, type Definitions, servedVersions } from "./custom.ts";
import { likelyNames } from "./likely_names.ts";
import type { Objection } from "./objection.ts";
import { removedIn } from "./removed.ts";

const VERSION = /(?:^|\/)v[1-9]\d*(?:(?:alpha|beta)[1-9]\d*)?$/;
const indexes = new WeakMap<Definitions, Map<string, Set<string>>>();

/** What is wrong with a kind that has no schema. Undefined if it may well be a custom resource that we know nothing of. */
export function checkUnknownKind(
  object: KubeObject,
  definitions: Definitions,
  kubeVersion: string | undefined,
): Objection | undefined {
  return removedApi(object, kubeVersion) ?? unservedVersion(object, definitions) ?? notBuiltIn(object) ??
    slipForCustomKind(object, definitions);
}

function removedApi({ apiVersion, kind }: KubeObject, kubeVersion: string | undefined): Objection | undefined {
  const release = removedIn(apiVersion, kind);
  if (release === undefined) return undefined;
  const stillServed = kubeVersion !== undefined && satisfies(kubeVersion, `<${release}`);
  const successor = servedAs(kind, groupOf(apiVersion));
  return {
    rule: "removed-api",
    verdict: stillServed ? "doubtful" : "refused",
    path: ["apiVersion"],
    message: `Kubernetes ${release} removed ${kind} from ${apiVersion}`,
    hint: successor && `Use ${successor}.`,
  };
}

function unservedVersion(object: KubeObject, definitions: Definitions): Objection | undefined {
  const definition = definitionOf(object, definitions);
  const served = definition && servedVersions(definition.crd);
  // A CRD that serves nothing is at fault itself.
  if (!served?.size) return undefined;
  const hint = `Use ${[...served.keys()].join(" or ")}.`;
  return unknownKind("refused", "apiVersion", `the CRD of ${object.kind} does not serve ${object.apiVersion}`, hint);
}

/** For a kind that can only be meant as one of Kubernetes' own. */
function notBuiltIn({ apiVersion, kind }: KubeObject): Objection | undefined {
  const group = groupOf(apiVersion);
  const groups = new Set([...builtInKinds().keys()].map(groupOf));
  const served = servedAs(kind, group);
  const message = `Kubernetes ${KUBERNETES_RELEASE} serves no ${kind} in ${apiVersion}`;
  const hint = served && `Use ${served}.`;
  if (!groups.has(group)) {
    // The group of a CRD has a dot in it.
    const isCustom = group.includes(".") && !(served && slipFor(group, [groupOf(served)]));
    return isCustom ? undefined : unknownKind("refused", "apiVersion", message, hint);
  }
  if (!VERSION.test(apiVersion) || (served && groupOf(served) !== group)) {
    return unknownKind("refused", "apiVersion", message, hint);
  }
  const meant = !served && slipFor(kind, [...builtInKinds().values()].flatMap((kinds) => [...kinds.keys()]));
  if (meant) return unknownKind("refused", "kind", message, `Did you mean "${meant}"?`);
  // A cluster may have turned on an alpha or beta API, which the table does not hold.
  return unknownKind(
    /alpha|beta/.test(apiVersion) ? "doubtful" : "unknown",
    served ? "apiVersion" : "kind",
    message,
    hint,
  );
}

/** It is no error, since `TLSRoute` may be installed in some other way than `TCPRoute` is. */
function slipForCustomKind({ apiVersion, kind }: KubeObject, definitions: Definitions): Objection | undefined {
  const group = groupOf(apiVersion);
  const meantKind = slipFor(kind, likelyNames(kind, definitions.get(group)));
  const meantGroup = slipFor(group, likelyNames(group, groupsByKind(definitions).get(kind)));
  if (!meantKind && !meantGroup) return undefined;
  const hint = `Did you mean "${meantKind ?? meantGroup}"?`;
  return unknownKind("doubtful", meantKind ? "kind" : "apiVersion", `no CRD defines ${kind} in ${group}`, hint);
}

function groupsByKind(definitions: Definitions): Map<string, Set<string>> {
  return cached(indexes, definitions, () => {
    const index = new Map<string, Set<string>>();
    for (const [group, kinds] of definitions) {
      for (const kind of kinds.keys()) cached(index, kind, () => new Set()).add(group);
    }
    return index;
  });
}

/** The latest API version that serves a built-in kind: in `group` if that has one, and else in any. */
function servedAs(kind: string, group: string): string | undefined {
  const versions = [...builtInKinds()].filter(([, kinds]) => kinds.has(kind)).map(([apiVersion]) => apiVersion);
  return versions.findLast((it) => groupOf(it) === group) ?? versions.at(-1);
}

function unknownKind(verdict: Objection["verdict"], field: string, message: string, hint?: string): Objection {
  return { rule: "unknown-kind", verdict, path: [field], message, hint };
}
