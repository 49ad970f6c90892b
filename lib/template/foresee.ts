// Which files does a template read? Mostly its tags spell that out, and the engine need not run:
//
//   {% from "/shared/macros.j2" import labels %}            shared/macros.j2
//   {{ labels() }}                                          what that macro reads
//   {{ read_yaml("sizes/" ~ profile ~ ".yaml").cpu }}       sizes/production.yaml
//   {% if app.big %}{{ read_file("big.txt") }}{% endif %}   only the engine can tell
//
// No condition is evaluated. The answer is known if all that the tags may read is also sure to be read.

import { resolvePath } from "../repository/paths.ts";
import { isAbsent } from "../repository/select.ts";
import { type CallExpression, namesIn, type Part, textIn } from "./expression.ts";
import { type Globals, lookUp } from "./lookups.ts";
import type { Names } from "./names.ts";
import { type OnUse, OtherFiles } from "./other_files.ts";
import { READERS } from "./ownership.ts";
import { isInComment, macroOpenedBy, type PlacedTag, placedTags } from "./placed_tags.ts";
import { BODY } from "./statement.ts";
import type { Template } from "./tree.ts";

/** A tag, with the names of the file that it stands in. */
interface Step extends PlacedTag {
  names: Names;
}

/**
 * Records in the context's tree all that rendering a template would, and gives the other files that it uses or reads.
 * Undefined if only the engine can tell which those are. It fails for some of the faults that a render would meet.
 */
export function foreseeReads(file: string, template: Template, globals: Globals, onUse: OnUse): string[] | undefined {
  const { context } = globals;
  const others = new OtherFiles(file, template, context, onUse);
  const all = allSteps(others, globals);
  if (!all) return undefined;

  // The engine is handed the values before it starts, whichever branch it then takes.
  const ofValues = all.filter(({ variables }) => variables.includes("values"));
  if (ofValues.some(({ tag }) => !isInComment(tag))) context.project();
  else if (ofValues.length > 0) return undefined;

  // Most macros read nothing, and it then does not matter which of them run.
  const reading = all.filter((step) => readsSecrets(step) || step.calls.some(isReader));
  const followsCalls = reading.some(({ macro }) => macro !== undefined);
  const sure = followsCalls ? sureSteps(all) : reading.filter(({ isSure }) => isSure);
  const possible = followsCalls ? possibleSteps(all) : reading;
  const paths = pathsRead(sure, globals);
  if (!paths || !pathsRead(possible, globals)?.isSubsetOf(paths)) return undefined;
  if (sure.some(readsSecrets)) context.secrets();
  else if (possible.some(readsSecrets)) return undefined;

  const used = others.templates.slice(1).map((it) => it.file);
  return [...used, ...[...paths].filter((path) => !isAbsent(context.tree, path))];
}

/** The tags of the rendered file and of all that it includes or imports, provided that each of those is sure to be. */
function allSteps(others: OtherFiles, globals: Globals): Step[] | undefined {
  const steps: Step[] = [];
  // The loop also visits the files that it opens.
  for (const { template, names } of others.templates) {
    if (template.tags.some(({ type }) => type === "broken")) return undefined;
    for (const { tag, variables, calls, macro, isSure } of placedTags(template)) {
      // The engine's callbacks have such names, and can read files too.
      if (variables.some((name) => name.startsWith("__") && name !== BODY)) return undefined;
      steps.push({ tag, variables, calls, macro, isSure, names });
      if (tag.type === "print" || !tag.statement.use) continue;
      const path = isSure && !macro ? writtenPath(tag.statement.parts[0], names, globals) : undefined;
      if (path === undefined) return undefined;
      others.numberOf({ ...tag.statement.use, names }, path);
    }
  }
  return steps;
}

/** The steps that run whatever the conditions say. A call is followed only if no two macros have its name. */
function sureSteps(all: readonly Step[]): Step[] {
  const defined = all.map(({ tag }) => macroOpenedBy(tag)).filter((name) => name !== undefined);
  const calledBy = ({ calls, names }: Step): string[] =>
    calls.filter(({ type, subject }) => type === "call" || names.modules.has(subject.written))
      .map(({ subject, name }) => name || subject.written)
      .filter((name) => defined.indexOf(name) === defined.lastIndexOf(name));
  return reachedSteps(all.filter(({ isSure }) => isSure), calledBy);
}

/** A macro that no tag names never runs. But an alias, or the name of an imported file, may lead to any macro. */
function possibleSteps(all: readonly Step[]): readonly Step[] {
  const renames = ({ tag }: Step): boolean => {
    const use = tag.type === "statement" ? tag.statement.use : undefined;
    return use !== undefined && (use.module !== undefined || use.imports.some(({ name, alias }) => name !== alias));
  };
  return all.some(renames) ? all : reachedSteps(all, ({ variables }) => variables);
}

/** The steps outside macros, and those of each macro that one of them leads to. */
function reachedSteps(steps: readonly Step[], macrosOf: (step: Step) => string[]): Step[] {
  const byMacro = Map.groupBy(steps, ({ macro }) => macro);
  const reached = new Set<string | undefined>([undefined]);
  // The loop also visits the macros that it adds.
  for (const macro of reached) {
    for (const step of byMacro.get(macro) ?? []) macrosOf(step).forEach((name) => reached.add(name));
  }
  return steps.filter(({ macro }) => reached.has(macro));
}

function isReader({ type, subject }: CallExpression): boolean {
  return type === "call" && READERS.includes(subject.written);
}

function readsSecrets({ variables }: Step): boolean {
  return variables.includes("secrets");
}

/** The paths of `read_file` and `read_yaml`. Undefined if it takes the engine to work one out. */
function pathsRead(steps: readonly Step[], globals: Globals): Set<string> | undefined {
  const paths = new Set<string>();
  for (const { calls, names } of steps) {
    for (const { subject, args } of calls.filter(isReader)) {
      const written = names.bound.has(subject.written) ? undefined : writtenPath(args[0]?.value, names, globals);
      if (!written) return undefined;
      paths.add(resolvePath(globals.context.dir, written));
    }
  }
  return paths;
}

/** A path that is written out, or joined with `~` from texts and the values of globals. */
function writtenPath(path: Part | undefined, names: Names, globals: Globals): string | undefined {
  if (typeof path !== "object") return undefined;
  if (path.type === "literal") return textIn(path);
  if (path.type === "compound") {
    const pieces = path.parts.filter((it) => it !== "~").map((it) => writtenPath(it, names, globals));
    return pieces.includes(undefined) ? undefined : pieces.join("");
  }
  const value = namesIn([path]).some((name) => names.bound.has(name)) ? undefined : lookUp(path, globals);
  return typeof value === "string" ? value : undefined;
}
