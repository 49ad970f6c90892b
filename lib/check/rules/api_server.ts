// The API server would refuse an object, or drop one of its fields. lib/schema says why, under the name of a rule.

import { hookOf, isEverApplied } from "../../argocd/sync_hooks.ts";
import { applyMethodOf, objectOptions } from "../../argocd/sync_options.ts";
import { cached, once, withValueAt } from "../../base/data.ts";
import { plural } from "../../base/text.ts";
import { defaultNamespace } from "../../fleet/member.ts";
import type { Rendered } from "../../fleet/member_result.ts";
import { identityOf } from "../../fleet/objects.ts";
import { syncOptionsOf } from "../../fleet/synced_by.ts";
import { groupOf, type Identity, scopeAmong } from "../../manifest/identity.ts";
import { type KubeObject, metadataText, type Resource } from "../../manifest/resource.ts";
import { capabilitiesOf } from "../../project/capabilities.ts";
import { findUpwards, loadProject } from "../../project/project.ts";
import { PROJECT_FILE, type Settings } from "../../project/project_file.ts";
import type { RepositoryState } from "../../project/session.ts";
import type { Tree } from "../../repository/tree.ts";
import { isBuiltIn } from "../../schema/built_in.ts";
import { type Definitions, definitionsAmong } from "../../schema/custom.ts";
import { faultOf, type SchemaFault } from "../../schema/fault.ts";
import type { Objection } from "../../schema/objection.ts";
import type { Request } from "../../schema/request.ts";
import { hasSchema, reviewBuiltIn, reviewObject } from "../../schema/review.ts";
import { resemblesPlaceholder } from "../../secrets/placeholders.ts";
import { type ProjectPlace, projectPlaceOf } from "../application_facts.ts";
import { assumedScopeIn } from "../known_scope.ts";
import { type AnyRule, type ApplicationSubject, type Flaw, type FleetSubject, sharedByRules } from "../rule.ts";

const NAMES: Objection["rule"][] = [
  "invalid-field",
  "missing-field",
  "conflicting-fields",
  "repeated-item",
  "crd-rule",
  "too-large",
  "unknown-field",
  "unknown-kind",
  "removed-api",
];

/** Such as argocd-vault-plugin's `<path:kv/shop#password>` and `<password>`, or envsubst's `${DOMAIN}`. */
const PLUGIN_PLACEHOLDER = /<[^<>\n]+>|\$\{?[A-Za-z_]/;

/** Garbage is collected between two turns of the event loop, and piles up in a long run of reviews that has none. */
const OBJECTS_A_TURN = 500;

type SchemaFlaw = Flaw & Pick<SchemaFault, "rule">;

/** What is known of the API server that one member's objects go to. */
export type Server = Omit<Request, "mode">;

/** An object of Kubernetes' own kinds is checked with its Application. Any other may have its CRD in another Application. */
export const apiServer: AnyRule[] = NAMES.flatMap((name): AnyRule[] => {
  const ofThisRule = (flaws: SchemaFlaw[]): SchemaFlaw[] => flaws.filter(({ rule }) => rule === name);
  return [
    { name, severity: "error", scope: "application", find: (subject) => ofThisRule(builtInKindFlaws(subject)) },
    { name, severity: "error", scope: "fleet", find: async (subject) => ofThisRule(await customKindFlaws(subject)) },
  ];
});

const builtInScope = scopeAmong([]);

const builtInKindFlaws = sharedByRules(({ facts, result, renderer }: ApplicationSubject): SchemaFlaw[] => {
  const server = serverOf(result, facts.project, renderer, new Map());
  return result.resources.filter(({ object }) => isBuiltIn(object) && isEverApplied(object)).flatMap((resource) => {
    const objections = reviewBuiltIn(asSent(resource.object), requestFor(resource.object, facts.syncOptions, server));
    return objections.map((it) => flawOf(it, resource, server, identityOf(resource, builtInScope, facts.namespace)));
  });
});

const customKindFlaws = sharedByRules(async (subject: FleetSubject): Promise<SchemaFlaw[]> => {
  const flaws: SchemaFlaw[] = [];
  const uncheckedKinds = new Set<string>();
  let unchecked = 0;
  for (const [index, { rendered: { member }, resource, server }] of customKindsIn(subject).resources.entries()) {
    if (index % OBJECTS_A_TURN === 0) await new Promise((resolve) => setImmediate(resolve));
    const request = requestFor(resource.object, syncOptionsOf(member), server);
    const { objections, uncheckedRules } = await reviewObject(asSent(resource.object), request);
    for (const objection of objections) {
      const identity = identityOf(resource, assumedScopeIn(subject), defaultNamespace(member));
      flaws.push({ ...flawOf(objection, resource, server, identity), application: member.name });
    }
    if (uncheckedRules > 0) uncheckedKinds.add(resource.object.kind);
    unchecked += uncheckedRules;
  }
  if (unchecked === 0) return flaws;
  const message = `not checked: ${plural(unchecked, "CEL rule")} that nyl cannot evaluate, in ${
    [...uncheckedKinds].join(", ")
  }`;
  return [...flaws, { rule: "crd-rule", severity: "notice", message }];
});

interface CustomKinds {
  resources: { rendered: Rendered; resource: Resource; server: Server }[];
  /** The kind of each object that has no schema, as kubectl writes it: `Certificate.cert-manager.io`. */
  withoutSchema: string[];
}

export const customKindsIn = sharedByRules((subject: FleetSubject): CustomKinds => {
  const serverFor = serversIn(subject);
  const resources = subject.rendered.flatMap((rendered) =>
    rendered.resources.filter(({ object }) => !isBuiltIn(object) && isEverApplied(object))
      .map((resource) => ({ rendered, resource, server: serverFor(rendered) }))
  );
  const withoutSchema = resources.filter(({ resource, server }) => !hasSchema(resource.object, server))
    .map(({ resource: { object } }) => `${object.kind}.${groupOf(object.apiVersion)}`);
  return { resources, withoutSchema };
});

export const serversIn = sharedByRules((subject: FleetSubject): (rendered: Rendered) => Server => {
  // Two clusters may have different releases of one operator.
  const byCluster = Map.groupBy(subject.rendered, ({ member }) => member.cluster.id);
  const definitions = new Map<string, Definitions>();
  const definitionsOn = (cluster: string): Definitions =>
    cached(definitions, cluster, () => {
      const deployed = (byCluster.get(cluster) ?? []).flatMap(({ resources }) => resources.map(({ object }) => object));
      return definitionsAmong([...subject.definitions, ...deployed]);
    });
  const servers = new Map<Rendered, Server>();
  return (rendered) =>
    cached(servers, rendered, () => {
      const { member } = rendered;
      return serverOf(rendered, projectPlaceOf(member), subject.preview, definitionsOn(member.cluster.id));
    });
});

function serverOf(
  { secretFiles, bySource }: Pick<Rendered, "secretFiles" | "bySource">,
  project: ProjectPlace,
  { session, tree }: RepositoryState,
  definitions: Definitions,
): Server {
  const hasPlugin = bySource.some(({ keepsPlaceholders }) => keepsPlaceholders);
  const isForPlugin = (value: unknown): boolean =>
    hasPlugin && typeof value === "string" && PLUGIN_PLACEHOLDER.test(value);
  return {
    definitions,
    capabilities: once(() => capabilitiesOf(session, () => settingsAt(tree.view(), project))),
    isPlaceholder: (value) => isForPlugin(value) || (secretFiles.length > 0 && resemblesPlaceholder(value)),
    placeholdersAreUntyped: hasPlugin,
  };
}

function settingsAt(tree: Tree, { dir, profile }: ProjectPlace): Settings {
  try {
    return loadProject(tree, findUpwards(tree, dir, [PROJECT_FILE]), profile).settings;
  } catch {
    // An Application that needs its nyl.toml has reported what is wrong with it.
    return {};
  }
}

/**
 * An ApplicationSet creates its Applications without an apply. Of a root whose Application is not in the repository
 * we do not know the options, so it is held only to what every mode refuses.
 */
function requestFor(object: KubeObject, syncOptions: string[] | undefined, server: Server): Request {
  const { mode } = applyMethodOf(syncOptions ?? [], object);
  return {
    ...server,
    mode: syncOptions === undefined && mode === "client-side" ? "replace" : mode,
    // This is how Argo CD's manual has people change an object that something else created.
    mayBePartial: mode !== "replace" &&
      [...syncOptions ?? [], ...objectOptions(object)].includes("Validate=false"),
  };
}

/** Argo CD names a hook that has only `generateName`. */
function asSent(object: KubeObject): KubeObject {
  if (metadataText(object, "name") !== undefined || !hookOf(object)) return object;
  return withValueAt(object, ["metadata", "name"], `${metadataText(object, "generateName")}hook`) as KubeObject;
}

function flawOf(objection: Objection, resource: Resource, server: Server, object: Identity): SchemaFlaw {
  return { ...faultOf(objection, resource, server.capabilities()), object };
}
