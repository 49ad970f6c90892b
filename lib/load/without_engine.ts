// A path annotation takes two things from a file: which files its template reads, and the resources of nyl's kinds that
// it prints, since those read files too. A template prints only what stands in it, in the files that it reads and in its
// variables. If none of those has an API version that nyl handles, its output need not be known.
//
// That is judged from the texts. A template that joins both `apiVersion` and its value from pieces gets too short an
// annotation, and its render, which may read nothing else, then fails and asks for `spec.inputs`.

import { NYL_API, NYL_GROUP } from "../manifest/nyl_api.ts";
import { mayBeAlias } from "../project/alias.ts";
import type { Context } from "../project/context.ts";
import { foreseeReads } from "../template/foresee.ts";
import type { Globals } from "../template/lookups.ts";
import type { OnUse } from "../template/other_files.ts";
import type { Template } from "../template/tree.ts";

const RELEASE_TYPES = [`apiVersion: ${NYL_API}\nkind: NylRelease\n`, `kind: NylRelease\napiVersion: ${NYL_API}\n`];
/** The key in YAML, JSON or TOML, with its value if that is written out. */
const API_VERSION = /apiVersion(?:["']? ?[:=] ["']?([\w./-]+)["']?(?=[\n,}]| +[#}]))?/g;
/** What could stand for an API version without spelling it out. */
const ENCODED = /b64decode|!!binary|\\[xuU]/;

/**
 * Records what a template reads without running it, and tells whether that is all that the file adds to a release's
 * inputs. If so, it holds none of nyl's kinds but the NylRelease.
 */
export function readWithoutEngine(file: string, template: Template, globals: Globals, onUse: OnUse): boolean {
  const { context, context: { tree, session, variables } } = globals;
  const { text } = template;
  const written = apiVersionsIn(text.replace(RELEASE_TYPES.find((it) => text.includes(it)) ?? "", ""));
  if (written.includes(undefined)) return false;
  try {
    const read = foreseeReads(file, template, globals, onUse);
    if (!read) return false;
    const files = [...read, context.usedProject?.file, context.usedSecrets?.file].filter((it) => it !== undefined);
    return [
      ...written,
      ...files.flatMap((path) => tree.remember(`API versions\0${path}`, (view) => apiVersionsIn(view.text(path)))),
      ...apiVersionsIn(JSON.stringify([variables.env, session.set])),
    ].every((apiVersion) => apiVersion !== undefined && isNoAlias(apiVersion, context));
  } catch {
    // The engine reports the fault, with its place.
    return false;
  }
}

/** The API versions that a text could give an object. Undefined stands for one that is unknown, or is one of nyl's. */
function apiVersionsIn(text: string): (string | undefined)[] {
  if (text.includes(NYL_GROUP) || ENCODED.test(text)) return [undefined];
  return Array.from(text.matchAll(API_VERSION), (match) => match[1]);
}

/** A custom resource makes nyl.toml an input, but only if it is printed. So that file has to be one already. */
function isNoAlias(apiVersion: string, { usedProject }: Context): boolean {
  if (!mayBeAlias(apiVersion)) return true;
  if (!usedProject) return false;
  return !Object.keys(usedProject.settings.aliases ?? {}).some((key) => key.startsWith(`${apiVersion}/`));
}
