import { type Mapping, valueAt } from "../base/data.ts";
import type { Fault } from "../base/fault.ts";
import { countNewlines, lineAt, startsOfLines } from "../base/text.ts";
import type { Loaded } from "../load/load.ts";
import { WAY_OUT } from "../template/ownership.ts";
import { parseTemplate } from "../template/parse.ts";
import { placeOfLine } from "../manifest/document.ts";
import { repeatedKeyFaults, type Resource } from "../manifest/resource.ts";
import { Context } from "../project/context.ts";
import type { RenderNotes } from "../project/notes.ts";
import type { Rule } from "../project/rules.ts";

/** The likely mistakes in a release that has rendered to `rendered`. */
export function lintsOf(loaded: Loaded, rendered: Resource[]): RenderNotes["warnings"] {
  const under = (rule: Rule, faults: Fault[]): RenderNotes["warnings"] => faults.map((fault) => ({ ...fault, rule }));
  return [
    ...under("leftover-variable", leftoverVariables(loaded)),
    ...under("bare-value", bareValues(loaded)),
    ...under("repeated-key", repeatedKeys([...loaded.resources, ...rendered])),
  ];
}

function repeatedKeys(resources: Resource[]): Fault[] {
  const repeating = resources.filter(({ repeatsKey }) => repeatsKey);
  return [...new Map(repeating.map((it) => [it.document, it])).values()].flatMap((resource) =>
    repeatedKeyFaults(resource).map((fault) =>
      resource.origin ? { ...fault, message: `in ${resource.origin}: ${fault.message}` } : fault
    )
  );
}

/** Each `{{ domain }}` that is left for another program, though there is a `values.domain`. */
function bareValues({ context, resources }: Loaded): Fault[] {
  const withBraces = resources.filter(({ document }) => document.text.includes("{{"));
  return [...new Set(withBraces.map(({ document }) => document.source.file))].flatMap((file) => {
    const { invocation, session } = context;
    const text = (file === invocation.file && invocation.text) || invocation.tree.view().text(file);
    const { foreign } = parseTemplate(text);
    if (foreign.length === 0) return [];
    // A context of its own, since what a lint reads is no input of the Application.
    const values = valuesOf(new Context(session, invocation));
    const lines = startsOfLines(text);
    return foreign.flatMap(({ expression, start }) => {
      const { written } = expression;
      if (!/^[\w.]+$/.test(written) || valueAt(values, written.split(".")) === undefined) return [];
      return [{
        file,
        line: lineAt(lines, start),
        message: `{{ ${written} }} is left as it is, though values.${written} is set`,
        hint: `To put the value there, write {{ values.${written} }}.\n${WAY_OUT}`,
      }];
    });
  });
}

function valuesOf(context: Context): Mapping {
  try {
    return context.values();
  } catch {
    // A release that reads no value renders whatever state nyl.toml is in.
    return {};
  }
}

/** What envsubst would have replaced, and nyl leaves as it is. */
function leftoverVariables({ context, resources }: Loaded): Fault[] {
  const env = context.variables.env;
  return [...new Set(resources.map(({ document }) => document))].flatMap((document) =>
    [...document.text.matchAll(/\$\{(?:ARGOCD_ENV_)?(?:NYL_)?(\w+)\}/g)]
      .filter(([, name]) => Object.hasOwn(env, `NYL_${name}`))
      .map(({ 0: written, 1: name, index }) => ({
        ...placeOfLine(document, countNewlines(document.text, 0, index)),
        message: `${written} is left as it is, though NYL_${name} is set`,
        hint: `To put the value there, write {{ env.NYL_${name} }}.`,
      }))
  );
}
