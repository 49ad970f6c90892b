// The fields of a generator that are Go templates, and so can differ from release to release.

import type { FieldPath } from "../../base/data.ts";
import { fail, Failure, faultsOf, type Place } from "../../base/fault.ts";
import { suggest } from "../../base/nearest.ts";
import { LABEL_VALUE, OBJECT_NAME, type TextRule } from "../../manifest/names.ts";
import { placeOf } from "../../manifest/resource.ts";
import type { GeneratorSpec } from "./schema.ts";
import { type ForRelease, type Variables, variablesFor } from "./variables.ts";

/** What the templates give for one release. */
export interface ApplicationFields {
  name: string;
  project: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

/** An action that only prints a variable, such as `{{ .release.name }}`. */
const PLAIN_ACTION = /\{\{-?\s*(\.[\w.]+)\s*-?\}\}/;
/** Argo CD's notifications and Image Updater keep Go templates of their own in annotations. Those name none of these. */
const OUR_VARIABLE = /(?<![\w)])\.(release|path|generator)\b/;

/** Checks the templates of a generator. `placeOfField` tells where a field of its `spec` is written. */
export async function compileFields(
  spec: GeneratorSpec,
  generatorName: string | undefined,
  placeOfField: (path: FieldPath) => Place = () => ({}),
): Promise<ForRelease<ApplicationFields>> {
  const variables = variablesFor(generatorName);

  async function compileField(path: string[], text: string, rule?: TextRule): Promise<ForRelease<string>> {
    try {
      return checked(path.join("."), await compileTemplate(path.join("."), text, variables), rule);
    } catch (error) {
      throw new Failure(faultsOf(error, placeOfField(path)));
    }
  }

  /** A mapping without templates is shared by all Applications, which makes them quicker to print. */
  async function compileMapping(
    field: "labels" | "annotations",
    isTemplate: (text: string) => boolean,
    rule?: TextRule,
  ): Promise<ForRelease<Record<string, string> | undefined>> {
    const written = spec[field] ?? {};
    const templates: [string, ForRelease<string>][] = [];
    for (const [key, text] of Object.entries(written)) {
      if (isTemplate(text)) templates.push([key, await compileField([field, key], text, rule)]);
    }
    if (Object.keys(written).length === 0) return () => undefined;
    if (templates.length === 0) return () => written;
    return (release, file) => ({
      ...written,
      ...Object.fromEntries(templates.map(([key, fill]) => [key, fill(release, file)])),
    });
  }

  const nameTemplate = spec.applicationNameTemplate ?? "{{ .release.name }}";
  const name = await compileField(["applicationNameTemplate"], nameTemplate, OBJECT_NAME);
  const projectText = spec.project || "default";
  // To Argo CD an empty project is `default`, which allows everything, so a template must not give that by accident.
  const project = hasActions(projectText)
    ? await compileField(["project"], projectText, OBJECT_NAME)
    : () => projectText;
  const labels = await compileMapping("labels", hasActions, LABEL_VALUE);
  const annotations = await compileMapping("annotations", namesOurVariable);
  return (release, file) => ({
    name: name(release, file),
    project: project(release, file),
    labels: labels(release, file),
    annotations: annotations(release, file),
  });
}

function hasActions(text: string): boolean {
  return text.includes("{{");
}

function namesOurVariable(text: string): boolean {
  return text.split("{{").slice(1).some((rest) => OUR_VARIABLE.test(rest.split("}}", 1)[0]));
}

/** Most templates only print variables, and the interpreter is loaded only for one that does more. */
async function compileTemplate(
  field: string,
  text: string,
  variables: Variables,
): Promise<ForRelease<string>> {
  // Text and the names of variables take turns.
  const pieces = text.split(PLAIN_ACTION);
  const isPlain = !pieces.some(hasActions) && !pieces.includes(".path.segments") && !/\s\{\{-|-\}\}\s/.test(text);
  if (!isPlain) return (await import("./go_template.ts")).compileGoTemplate(field, text, variables);

  const parts = pieces.map((piece, index): Variables[string] => {
    if (index % 2 === 0) return () => piece;
    if (Object.hasOwn(variables, piece)) return variables[piece];
    if (piece === ".generator.name") fail(`${piece} is used, but the generator has no metadata.name`);
    fail(`${field} cannot use "${piece}"`, { hint: suggest(piece, Object.keys(variables)) });
  });
  return (release, file) => parts.map((part) => part(release, file)).join("");
}

function checked(field: string, fill: ForRelease<string>, rule: TextRule | undefined): ForRelease<string> {
  return (release, file) => {
    const text = fill(release, file);
    if (!rule || rule.pattern.test(text)) return text;
    fail(`${field} gives "${text}", which is not a valid ${rule.what}`, {
      ...placeOf(release.resource),
      hint: rule.hint,
    });
  };
}
