import { watchOnlyObstacle } from "../../argocd/version.ts";
import { compareText } from "../../base/data.ts";
import { fail, failIfAny, type Fault, formatPlace, mapAllAsync } from "../../base/fault.ts";
import type { Work } from "../../manager/controller.ts";
import { atField, metadataText, placeOf, type Resource, validateResource } from "../../manifest/resource.ts";
import type { Context } from "../../project/context.ts";
import type { Invocation } from "../../project/invocation.ts";
import type { Tree } from "../../repository/tree.ts";
import { givesSecretAway } from "../../secrets/faults.ts";
import { textsOf } from "../../secrets/texts.ts";
import { findCandidates } from "./candidates.ts";
import { type ChildSettings, forEachChild } from "./children.ts";
import { compileFields } from "./fields.ts";
import { compilePolicy } from "./override_policy.ts";
import { generatorSchema, type GeneratorSource, type GeneratorSpec } from "./schema.ts";

export async function generateApplications(resource: Resource, work: Work): Promise<Resource[]> {
  refuseSecretValues(resource, work.context);
  const generator = await checkGenerator(resource);
  const { source, sources } = generator.spec;
  const applications = await mapAllAsync(
    sources ?? [source!],
    (it) => generateFromSource(generator, it, work),
    (it) => placeOf(resource, sources ? ["spec", "sources", sources.indexOf(it)] : ["spec", "source"]),
  );
  return applications.flat();
}

async function checkGenerator(resource: Resource): Promise<Generator> {
  const { metadata, spec } = validateResource(generatorSchema, resource);
  const name = metadata?.name ?? undefined;
  await compileFields(spec, name, (path) => placeOf(resource, ["spec", ...path]));
  atField(resource, ["spec", "releaseCustomization"], () => compilePolicy(spec.releaseCustomization));
  return { name, label: name ?? formatPlace(placeOf(resource)), spec };
}

function refuseSecretValues({ object }: Resource, { secretTracker }: Context): void {
  if (!textsOf(object).some(([, text]) => givesSecretAway(text, secretTracker))) return;
  fail("the generator holds a secret, which anyone who can see its Applications could read");
}

/** One generator, checked and ready for its sources. */
interface Generator {
  name?: string;
  /** Its name, or else its place. */
  label: string;
  spec: GeneratorSpec;
}

/** The Applications for the releases that one source selects. */
async function generateFromSource(
  generator: Generator,
  source: GeneratorSource,
  work: Work,
): Promise<Resource[]> {
  const { spec, label } = generator;
  const { session, invocation, notes } = work.context;
  const revision = source.targetRevision || "HEAD";
  const repository = await session.repositories.find({ url: source.repoURL, revision, oneOfSeveral: !!spec.sources });
  const obstacle = spec.manifestGeneratePaths === "inline" && await watchOnlyObstacle(session, !!session.sidecar);
  const found = `${source.repoURL} at ${revision}: step ${repository.step}, ${repository.description}` +
    (obstacle ? `; inline needs Argo CD 3.4 and falls back to inputs, because ${obstacle}` : "");
  work.debug(`${label}: ${found}`);
  notes.events.push({ type: "searched", generator: label, found });

  const tree = repository.tree.view();
  try {
    const applications = await generateFromTree(
      generator,
      source,
      obstacle ? "inputs" : spec.manifestGeneratePaths ?? "none",
      tree,
      work,
    );
    if (applications.length === 0 && !spec.allowEmpty) refuseEmpty(source);
    return applications;
  } finally {
    // A failure, too, depends on what was read.
    if (tree.store === invocation.tree.store) work.context.tree.absorb(tree);
  }
}

async function generateFromTree(
  generator: Generator,
  source: GeneratorSource,
  paths: ChildSettings["paths"],
  tree: Tree,
  work: Work,
): Promise<Resource[]> {
  const { name, label, spec } = generator;
  const { context, context: { session, notes, invocation } } = work;
  const skip = (file: string, reason: string): unknown => notes.events.push({ type: "skipped", file, reason });
  const files = findCandidates(tree, source, spec.allowEmpty ?? false, skip);

  const handed = Object.entries({ ...context.variables.inherited, ...source.pluginEnv });
  const pluginEnv = Object.fromEntries(handed.sort(([a], [b]) => compareText(a, b)));
  const { listsInputs = false, remembersChildren = false } = context.modes;
  const settings = { name, spec, source, pluginEnv, paths, listsInputs, remembersChildren };
  const applications: Resource[] = [];
  const faults: Fault[] = [];
  await forEachChild({ session, tree }, work.manager, settings, files, (file, child) => {
    const { application, events, inputs } = child;
    if (child.faults) return void faults.push(...child.faults);
    if (!application) return void skip(file, "it has no NylRelease");
    const taken = metadataText(application.object, "name") ?? "";
    notes.events.push({ type: "taken", generator: label, file, application: taken }, ...events);
    applications.push(application);
    if (inputs) notes.childInputs.set(application.object, inputs);
    if (file !== invocation.file) faults.push(...parentNameFaults(application, invocation));
  });
  failIfAny(faults);
  work.debug(`${label}: ${applications.length} releases in ${files.length} files`);
  return applications;
}

function refuseEmpty({ path, paths }: GeneratorSource): never {
  fail(`no NylRelease was found in ${(paths ?? [path]).map((it) => `"${it}"`).join(", ")}`, {
    hint:
      'A folder is not searched below its own files: "apps/**" is. If there may be none, set spec.allowEmpty: true.',
  });
}

function parentNameFaults(child: Resource, { application, destinationNamespace }: Invocation): Fault[] {
  if (metadataText(child.object, "name") !== application) return [];
  if (metadataText(child.object, "namespace") !== destinationNamespace) return [];
  const message = `the Application "${application}" would replace the one that generates it`;
  return [{ ...placeOf(child), message, hint: child.clashHint }];
}
