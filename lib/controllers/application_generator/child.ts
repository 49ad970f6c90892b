import { sourceOverrideNames } from "../../argocd/path_annotation.ts";
import { once } from "../../base/data.ts";
import { type Fault, messageOf } from "../../base/fault.ts";
import { decodeLeniently, notText, REPLACEMENT_CHARACTER } from "../../base/text.ts";
import { load, type Loaded } from "../../load/load.ts";
import type { Release } from "../../load/release.ts";
import { mayUseFiles } from "../../template/parse.ts";
import { type Dependencies, describeInputs, findDependencies, hasArchives } from "../../manager/inputs.ts";
import type { Manager } from "../../manager/manager.ts";
import { emitJson } from "../../manifest/emit.ts";
import type { KubeObject, Resource } from "../../manifest/resource.ts";
import { mentionsNyl, namesRelease } from "../../manifest/text_heuristics.ts";
import { Context } from "../../project/context.ts";
import type { Inputs } from "../../project/inputs.ts";
import type { Event } from "../../project/notes.ts";
import type { Session } from "../../project/session.ts";
import { childOf, dirOf } from "../../repository/paths.ts";
import type { Tree } from "../../repository/tree.ts";
import { type Builder, withoutEmptySyncPolicy, withPathAnnotation } from "./application.ts";
import { type Declaration, declare, unannotated } from "./declare.ts";
import type { ApplicationFields } from "./fields.ts";
import { applyOverride } from "./override.ts";
import type { Policy } from "./override_policy.ts";
import { scanFile } from "./scan.ts";
import type { ForRelease } from "./variables.ts";

/** What is the same for all the children of one source. */
export interface ChildOptions {
  session: Session;
  manager: Manager;
  /** The variables handed to each child. */
  pluginEnv: Record<string, string>;
  fieldsFor: ForRelease<ApplicationFields>;
  /** The namespace of the Applications themselves. */
  namespace: string;
  build: Builder;
  policy: Policy;
  paths: "none" | "inputs" | "inline";
  /** Why no child can have a path annotation, if none can. */
  whyUnannotated?: string;
  listsInputs: boolean;
}

/** A file's Application, if it has a release, and what was decided on the way. */
export interface Child {
  application?: Resource;
  events: Event[];
  /** Why the file may hold a release that gets no Application. */
  faults?: Fault[];
  /** What its Application's render will read, if that was asked for and the release has been loaded. */
  inputs?: Inputs;
}

const WITHOUT_KEY = { placeholders: true };
const CLASH_HINT = "Rename one release, or tell them apart with the generator's applicationNameTemplate, " +
  'such as "{{ .path.dirname }}-{{ .release.name }}".';

export function generateChild(options: ChildOptions, tree: Tree, file: string): Child {
  const { text, isDamaged } = decodeLeniently(tree.bytes(file));
  // Without the bytes that cannot be read, even UTF-16 shows whether it holds a release.
  const legible = isDamaged ? text.replaceAll(REPLACEMENT_CHARACTER, "") : text;
  if (!mentionsNyl(legible) && !mayUseFiles(legible)) return { events: [] };
  const invocation = { tree, file, text, pluginEnv: options.pluginEnv, modes: WITHOUT_KEY };

  const contexts: Context[] = [];
  const newContext = (): Context => {
    const context = new Context(options.session, invocation);
    contexts.push(context);
    return context;
  };

  try {
    const studied = isDamaged ? { why: "it is not UTF-8 text" } : study(options, newContext);
    const release = loadedRelease(studied) ?? scanFile(file, text, once(newContext), options.manager);
    if (isDamaged && mayBeMisread(release, legible)) throw notText(file);
    return release ? buildChild(options, tree, file, release, studied) : { events: [] };
  } catch (error) {
    throw isDamaged ? notText(file) : error;
  } finally {
    for (const context of contexts) context.recordIn(tree);
  }
}

/**
 * A file that is not UTF-8 still gets its Application, which then shows the fault, unless the unreadable bytes may have
 * changed the release or switched it off.
 */
function mayBeMisread(release: Release | undefined, text: string): boolean {
  return release ? emitJson(release.resource.object).includes(REPLACEMENT_CHARACTER) : namesRelease(text);
}

/** A release as its own render will load it, and what it depends on; or else why that is not known. */
type Study = { loaded: Loaded; dependencies: Dependencies } | { loaded?: undefined; why: string };

/** A release that does not load still gets its Application, which then shows the fault. */
function study({ paths, whyUnannotated, manager }: ChildOptions, newContext: () => Context): Study {
  if (paths === "none" || whyUnannotated) return { why: whyUnannotated ?? "the generator asks for none" };
  try {
    const context = newContext();
    // The text has been read already, so the context has to be told that it is an input.
    context.tree.kind(context.invocation.file);
    const loaded = load(context, "paths");
    return { loaded, dependencies: findDependencies(manager, loaded) };
  } catch (error) {
    return { why: `it does not load: ${messageOf(error)}` };
  }
}

/** The release that loading has parsed already. If secrets were read, only the scan can tell whether they bear on it. */
function loadedRelease({ loaded }: Study): Release | undefined {
  return loaded?.context.usedSecrets ? undefined : loaded?.release;
}

function declaration(
  studied: Study,
  file: string,
  overrides: string[],
  paths: ChildOptions["paths"],
  tree: Tree,
): Declaration {
  if (paths === "none") return {};
  return studied.loaded ? declare(file, studied.dependencies, overrides, paths, tree) : unannotated(studied.why);
}

function buildChild(options: ChildOptions, tree: Tree, file: string, release: Release, studied: Study): Child {
  const { paths, policy } = options;
  const fields = options.fieldsFor(release, file);
  const { name } = fields;
  const events: Event[] = [];
  const dir = dirOf(file);
  const overrides = paths === "none" ? [] : sourceOverrideNames(name, options.namespace).map((it) => childOf(dir, it));

  const { annotation, shortfall } = declaration(studied, file, overrides, paths, tree);
  if (shortfall) events.push({ type: "annotation", application: name, shortfall });

  let object = options.build(fields, release, file, annotation);
  if (release.override) {
    const { application, verdicts } = applyOverride(object, release.override, policy);
    object = application;
    for (const { field, verdict } of verdicts) {
      events.push({ type: "override", application: name, file, field, verdict });
    }
  }
  object = withoutEmptySyncPolicy(object);
  if (paths !== "none") object = withPathAnnotation(object, annotation);
  const application = { object: object as KubeObject, document: release.resource.document, clashHint: CLASH_HINT };
  if (!options.listsInputs || annotation === undefined || !studied.loaded) return { application, events };
  // A preview also needs the faults and the objects of a template that has not run, and so reads the release itself.
  if (!studied.loaded.isEvaluated || hasArchives(studied.dependencies)) return { application, events };
  const reads = [...overrides, ...studied.dependencies.paths];
  const place = { repository: tree.store.root, path: file };
  const inputs = {
    ...place,
    reads,
    previewedReads: [],
    faults: [],
    kind: "nyl" as const,
    ...describeInputs(studied.loaded, studied.dependencies),
  };
  return { application, events, inputs };
}
