import { fail, type Fault } from "../base/fault.ts";
import type { Loaded } from "../load/load.ts";
import type { Placed } from "../manager/controller.ts";
import { reconcilerFor } from "../manager/manager.ts";
import { formatIdentity } from "../manifest/identity.ts";
import { metadataText, placeOf } from "../manifest/resource.ts";
import { Context } from "../project/context.ts";
import type { Invocation } from "../project/invocation.ts";
import type { Session } from "../project/session.ts";
import { manager } from "../render/controllers.ts";
import { filterKinds, type KindFilter } from "../render/kind_filter.ts";
import { inFile, loadRelease, render } from "../render/render.ts";
import type { SecretTest } from "../report/mask.ts";
import { type Api, discover, readCapabilities } from "./api.ts";
import { applySetOf, type ApplySetParent, openParent } from "./apply_set.ts";
import { type Desired, locate, prepare } from "./desired.ts";
import { hookOf, type HookPolicy } from "./hooks.ts";
import { connect, type Kubectl } from "./kubectl.ts";

export interface TargetOptions {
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
    if (!hook || (hook.onSync && policy === "apply")) return true;
    const name = formatIdentity({ ...identity, name: identity.name || metadataText(object, "generateName")! });
    if (hook.onSync && policy === "refuse") {
      hookFaults.push({
        ...placeOf(resource),
        message: `${name} is a hook (${hook.events}), and nyl does not run hooks`,
        hint: "Pass --hooks skip to leave hooks out, or --hooks apply to apply them as ordinary objects.",
      });
    } else log.info(`Skipping the hook ${name} (${hook.events})`);
    return false;
  });
  return { ordinary, hookFaults };
}
