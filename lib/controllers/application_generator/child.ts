import { once } from "../../base/data.ts";
import { messageOf } from "../../base/fault.ts";
import { load, type Loaded } from "../../load/load.ts";
import type { Release } from "../../load/release.ts";
import { type Inputs, inputsOf } from "../../manager/inputs.ts";
import type { Manager } from "../../manager/manager.ts";
import type { KubeObject, Resource } from "../../manifest/resource.ts";
import { Context } from "../../project/context.ts";
import type { Declared } from "../../project/declared.ts";
import type { Event, Session } from "../../project/session.ts";
import type { Tree } from "../../source/tree.ts";
import { type Builder, withPathAnnotation } from "./application.ts";
import { declare } from "./declare.ts";
import type { Namer } from "./name_template.ts";
import { applyOverride } from "./override.ts";
import type { Policy } from "./override_policy.ts";
import { mentionsNyl, refuseSecrets, scanFile } from "./scan.ts";

/** What is the same for all the children of one source. */
export interface Family {
  /** One that never decrypts. */
  session: Session;
  manager: Manager;
  /** The variables handed to each child. */
  pluginEnv: Record<string, string>;
  nameOf: Namer;
  build: Builder;
  policy: Policy;
  paths: "none" | "inputs" | "inline";
  /** Why no child can have a path annotation, if none can. */
  unannotated?: string;
}

/** A file's Application, if it has a release, and what was decided on the way. */
export interface Child {
  application?: Resource;
  events: Event[];
}

const CLASH_HINT = "Rename one release, or tell them apart with the generator's applicationNameTemplate, " +
  'such as "{{ .path.dirname }}-{{ .release.name }}".';

export function generateChild(family: Family, tree: Tree, file: string): Child {
  const text = tree.text(file);
  if (!mentionsNyl(text)) return { events: [] };
  const contexts: Context[] = [];
  const newContext = (): Context =>
    contexts[contexts.push(new Context(family.session, { tree, file, text, pluginEnv: family.pluginEnv })) - 1];

  try {
    const studied = family.paths === "none" ? undefined : family.unannotated ?? study(newContext(), family.manager);
    const release = (typeof studied === "object" && studied.loaded.release) ||
      scanFile(file, text, once(newContext), family.manager);
    return release ? childOf(family, tree, file, release, studied) : { events: [] };
  } finally {
    for (const context of contexts) [context.tree, context.projectTree].forEach((view) => tree.absorb(view));
  }
}

interface Studied {
  loaded: Loaded;
  inputs: Inputs;
}

/** Loads a release as its own render will. One that does not load still gets its Application, and says why there. */
function study(context: Context, manager: Manager): Studied | string {
  try {
    context.tree.kind(context.invocation.file);
    const loaded = load(context);
    refuseSecrets(loaded.release, context);
    return { loaded, inputs: inputsOf(manager, loaded) };
  } catch (error) {
    return `it does not load: ${messageOf(error)}`;
  }
}

function childOf(family: Family, tree: Tree, file: string, release: Release, studied?: Studied | string): Child {
  const name = family.nameOf(release, file);
  const events: Event[] = [];

  let declared: Declared | undefined;
  if (studied !== undefined && family.paths !== "none") {
    const outcome = typeof studied === "string"
      ? studied
      : declare(studied.loaded, studied.inputs, name, family.paths, tree);
    if (typeof outcome !== "string") declared = outcome;
    else events.push({ topic: "annotation", subject: name, message: `no path annotation, because ${outcome}` });
  }

  let object = family.build(name, release, file, declared);
  if (release.override) {
    const { application, outcomes } = applyOverride(object, release.override, family.policy);
    object = application;
    for (const { field, verdict } of outcomes) {
      const unwanted = verdict !== "applied";
      events.push({ topic: "override", subject: name, message: `${field}: ${verdict}`, unwanted, file });
    }
  }
  if (family.paths !== "none") object = withPathAnnotation(object, declared);
  return {
    application: { object: object as KubeObject, document: release.resource.document, clashHint: CLASH_HINT },
    events,
  };
}
