import { hookOf } from "../argocd/sync_hooks.ts";
import { isMapping, type Mapping, withValueAt } from "../base/data.ts";
import { fail, type Fault, formatPlace, mapAll } from "../base/fault.ts";
import { didYouMean } from "../base/nearest.ts";
import type { Loaded } from "../load/load.ts";
import type { Placed } from "../manager/controller.ts";
import { reconcilerFor } from "../manager/manager.ts";
import { formatIdentity, groupOf, isKind, sameType } from "../manifest/identity.ts";
import { type KubeObject, metadataText, placeOf, type Resource } from "../manifest/resource.ts";
import { Context } from "../project/context.ts";
import type { Invocation } from "../project/invocation.ts";
import type { Session } from "../project/session.ts";
import { manager } from "../render/controllers.ts";
import { filterKinds, type KindFilter } from "../render/kind_filter.ts";
import { inFile, loadRelease, render } from "../render/render.ts";
import type { SecretTest } from "../report/mask.ts";
import { type Api, discover, groupKind, readCapabilities, serves } from "./api.ts";
import { type ApplySet, applySetOf, type ApplySetParent, openParent, PART_OF, setIdOf } from "./apply_set.ts";
import type { HookPolicy } from "./hooks.ts";
import { connect, type Kubectl } from "./kubectl.ts";
import { keyOf, kindsDefinedBy, placed } from "./objects.ts";

interface TargetOptions {
  context?: string;
  filter?: KindFilter;
  hooks: HookPolicy;
  forceConflicts: boolean;
}

/** A rendered file and the cluster that it is for. */
export interface Target extends TargetOptions {
  /** The release's name, or else the file's. */
  title: string;
  kubectl: Kubectl;
  api: Api;
  /** A file without a NylRelease has none. */
  parent?: ApplySetParent;
  /** What is to be applied. */
  objects: Desired[];
  /** Every rendered object, also those that are filtered out or skipped. None of them is ever pruned. */
  rendered: Placed[];
  /** One for each hook that stands in the way of an apply. */
  hookFaults: Fault[];
  isSecret?: SecretTest;
}

export async function openTarget(session: Session, invocation: Invocation, options: TargetOptions): Promise<Target> {
  const loaded = await inFile(invocation, () => loadRelease(new Context(session, invocation), "inputs"));
  const { release } = loaded;
  const kubectl = await connect(session, chooseContext(loaded.context, options.context));
  const [discovery, opening] = [discover(kubectl), release && openParent(kubectl, applySetOf(release))];
  // Both fail if the cluster is out of reach, and discovery says so best.
  await Promise.allSettled([discovery, opening]);
  const [api, parent] = [await discovery, await opening];
  const given = session.capabilities;
  const capabilities = mayHoldCharts(loaded) ? await readCapabilities(kubectl, api, given) : given;

  const { resources, context, failsWithPlaceholders } = await render({ ...session, capabilities }, invocation);
  if (failsWithPlaceholders) {
    session.log.info("Masking all that the release's files do not spell out, as it does not render without secrets");
  }
  const isSecret = context.holdsSecrets ? (text: string) => context.secretTracker.holdsSecret(text) : undefined;
  const rendered = await locate(resources, api, release?.namespace ?? kubectl.namespace);
  const chosen = new Set(filterKinds(resources, options.filter));
  const { ordinary, hookFaults } = sortOutHooks(
    rendered.filter((it) => chosen.has(it.resource)),
    options.hooks,
    kubectl,
  );
  const objects = prepare(ordinary, api, parent?.set);
  const title = release?.name ?? invocation.file;
  return { ...options, title, kubectl, api, parent, objects, rendered, hookFaults, isSecret };
}

function chooseContext(context: Context, given: string | undefined): string | undefined {
  const { file, settings } = context.project();
  const pinned = settings.kubernetes?.context;
  if (pinned !== undefined && given !== undefined && given !== pinned) {
    fail(`the profile "${context.profile}" is for the context "${pinned}", not "${given}"`, {
      file,
      hint: "Leave out --context, or choose another profile.",
    });
  }
  return pinned ?? given;
}

/** Whatever expands may turn out to hold a chart, except for a generator, which makes only Applications. */
function mayHoldCharts({ resources, context }: Loaded): boolean {
  return resources.some(({ object }) =>
    object.kind !== "ApplicationGenerator" && reconcilerFor(manager, object, context)
  );
}

function sortOutHooks(
  objects: Desired[],
  policy: HookPolicy,
  { log }: Kubectl,
): { ordinary: Desired[]; hookFaults: Fault[] } {
  const hookFaults: Fault[] = [];
  const ordinary = objects.filter(({ object, identity, resource }) => {
    const hook = hookOf(object);
    if (!hook || (hook.runs === "on sync" && policy === "apply")) return true;
    const name = formatIdentity({ ...identity, name: identity.name || metadataText(object, "generateName")! });
    if (hook.runs === "on sync" && policy === "refuse") {
      hookFaults.push({
        ...placeOf(resource),
        message: `${name} is a hook (${hook.events.join(",")}), and nyl does not run hooks`,
        hint: "Pass --hooks skip to leave hooks out, or --hooks apply to apply them as ordinary objects.",
      });
    } else log.info(`Skipping the hook ${name} (${hook.events.join(",")})`);
    return false;
  });
  return { ordinary, hookFaults };
}

/** A rendered object in the place that it has in this cluster. */
export interface Desired extends Placed {
  resource: Resource;
  /** False until a CRD among the same objects has been applied. */
  served: boolean;
}

/** Only the cluster knows which kinds have a namespace. */
export function locate(resources: readonly Resource[], api: Api, defaultNamespace: string): Promise<Desired[]> {
  const defined = resources.flatMap(({ object }) => kindsDefinedBy(placed(object)));
  return Promise.all(resources.map(async (resource) => {
    const { object } = resource;
    const kind = api.kinds.get(groupKind(placed(object).identity)) ?? defined.find((it) => sameType(it, object));
    const namespace = kind?.namespaced === false ? undefined : metadataText(object, "namespace") ?? defaultNamespace;
    const located = withValueAt(object, ["metadata", "namespace"], namespace) as KubeObject;
    return { ...placed(located), resource, served: await serves(api, object) };
  }));
}

/** The objects as they are sent. All that can be seen to be wrong is refused here, before anything changes. */
export function prepare(objects: readonly Desired[], api: Api, set: ApplySet | undefined): Desired[] {
  const defined = objects.flatMap(kindsDefinedBy);
  const seen = new Map<string, Desired>();
  return mapAll(objects, (desired) => {
    const { object, identity, served } = desired;
    const name = formatIdentity(identity);
    if (identity.name === "") {
      fail(`the ${object.kind} has only a generateName, so each apply would make another`, { hint: "Give it a name." });
    }
    if (!served && !defined.some((kind) => sameType(kind, object))) refuseUnserved(object, api);
    const first = seen.get(keyOf(desired));
    if (first) fail(`${name} is defined twice; the first is at ${formatPlace(placeOf(first.resource))}`);
    seen.set(keyOf(desired), desired);
    if (set && keyOf(set.configMap) === keyOf(desired)) {
      fail(`${name} is where nyl records this release`, { hint: "Give the ConfigMap another name." });
    }
    if (setIdOf(object) !== undefined) fail(`${name} sets the label ${PART_OF}`, { hint: "Leave that to nyl." });
    const labelled = withValueAt(withoutStringData(object), ["metadata", "labels", PART_OF], set?.id);
    return { ...desired, object: labelled as KubeObject };
  }, ({ resource }) => placeOf(resource));
}

function refuseUnserved({ apiVersion, kind }: KubeObject, api: Api): never {
  const other = api.kinds.get(groupKind({ group: groupOf(apiVersion), kind }));
  const otherwise = didYouMean(kind, api.kinds.values().map((it) => it.kind)) ??
    "Install its CRD first, or add the CRD to this release.";
  fail(`the cluster does not serve ${kind} in ${apiVersion}`, {
    hint: other ? `It has ${other.apiVersion}.` : otherwise,
  });
}

/** Server-side apply does not track `stringData`: a key that was taken out of it would stay in the Secret for ever. */
function withoutStringData(object: KubeObject): Mapping {
  const { stringData, ...rest } = object;
  if (!isKind(object, "", "Secret") || !isMapping(stringData)) return object;
  const encoded = Object.entries(stringData).map(([key, value]) => {
    if (typeof value !== "string" && value !== null) {
      fail(`stringData.${key} must be text`, { hint: "Put quotes around it." });
    }
    return [key, new TextEncoder().encode(value ?? "").toBase64()];
  });
  return { ...rest, data: { ...isMapping(rest.data) && rest.data, ...Object.fromEntries(encoded) } };
}
