import { PLUGIN_ENV } from "../argocd/plugin.ts";
import { once } from "../base/data.ts";
import { fail, Failure, faultsOf, mapAll } from "../base/fault.ts";
import { load, type Loaded, type LoadMode } from "../load/load.ts";
import { placeOf, type Resource } from "../manifest/resource.ts";
import { Context } from "../project/context.ts";
import type { Invocation } from "../project/invocation.ts";
import type { Session } from "../project/session.ts";
import { refuseCiphertext } from "../secrets/faults.ts";
import { withSecretFields } from "../secrets/secret_fields.ts";
import { manager } from "./controllers.ts";
import { placeObjects } from "./placement.ts";
import { reconcile } from "./reconcile.ts";

/** A release whose resources are ready for a cluster. */
export interface Rendered extends Loaded {
  /** Whether it needs its real secrets to render, so that all that its files do not spell out counts as secret. */
  failsWithPlaceholders: boolean;
}

/** The one renderer, behind the plugin and every command. */
export function render(session: Session, invocation: Invocation): Promise<Rendered> {
  return inFile(invocation, () => renderLoaded(loadRelease(new Context(session, invocation), "all")));
}

/** The first half of a render, which runs no program but sops and fetches nothing. */
export function loadRelease(context: Context, mode: LoadMode): Loaded {
  const loaded = load(context, mode);
  requireExpectedRelease(loaded);
  return loaded;
}

/** The second half. */
export async function renderLoaded(loaded: Loaded): Promise<Rendered> {
  const { context } = loaded;
  const { secretTracker } = context;
  const placeholderRender = once(() => renderWithPlaceholders(loaded));
  async function compareWithPlaceholders(): Promise<boolean> {
    const succeeded = await placeholderRender();
    secretTracker.compare();
    return succeeded;
  }
  // Started now, the two renders of a chart run side by side.
  if (context.holdsSecrets) placeholderRender();

  let resources: Resource[];
  let failsWithPlaceholders: boolean;
  try {
    resources = await reconcileAndPatch(loaded, compareWithPlaceholders);
  } finally {
    // A fault may quote what was made of a secret.
    failsWithPlaceholders = context.holdsSecrets && !await compareWithPlaceholders();
  }
  mapAll(resources, refuseCiphertext);
  if (context.holdsSecrets) resources = resources.map((resource) => withSecretFields(resource, secretTracker));
  resources = placeObjects(resources, defaultNamespace(loaded), context);
  return { ...loaded, resources, failsWithPlaceholders };
}

async function reconcileAndPatch(loaded: Loaded, compareWithPlaceholders: () => Promise<boolean>): Promise<Resource[]> {
  const { release, context } = loaded;
  const resources = await reconcile(manager, loaded, compareWithPlaceholders);
  if (!release?.patches.length) return resources;
  // Patches see each object once, and in its namespace.
  const placed = placeObjects(resources, defaultNamespace(loaded), context);
  return (await import("./patches.ts")).withPatches(placed, release, context, compareWithPlaceholders);
}

function defaultNamespace({ release, context }: Loaded): string | undefined {
  return context.invocation.destinationNamespace ?? release?.namespace;
}

/** Renders a release again without the key, for the sake of what its tracker records. Tells whether that succeeded. */
async function renderWithPlaceholders(real: Loaded): Promise<boolean> {
  const loaded = real.withPlaceholders();
  if (!loaded) return false;
  // The real render reports whatever is wrong with the release itself.
  return await reconcileAndPatch(loaded, () => Promise.resolve(true)).then(() => true, () => false);
}

/** Gives the faults of `work` that name no file the one being rendered. */
export async function inFile<T>({ file }: Invocation, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new Failure(faultsOf(error, { file }));
  }
}

/** Otherwise an Application whose release was renamed or switched off would deploy the wrong thing, or prune it all. */
function requireExpectedRelease({ release, context }: Loaded): void {
  const { [PLUGIN_ENV.releaseName]: name, [PLUGIN_ENV.releaseNamespace]: namespace } = context.invocation.pluginEnv;
  if (!name && !namespace) return;
  if (release && release.name === (name || release.name) && release.namespace === (namespace || release.namespace)) {
    return;
  }
  const expected = [namespace, name].filter((part) => part).join("/");
  const found = release
    ? `the file's NylRelease is ${release.namespace}/${release.name}`
    : "the file has no NylRelease";
  fail(`this Application is for the release ${expected}, but ${found}; sync the parent Application`, {
    ...release && placeOf(release.resource),
  });
}
