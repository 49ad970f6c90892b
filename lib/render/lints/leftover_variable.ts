import type { Fault } from "../../base/fault.ts";
import { countNewlines } from "../../base/text.ts";
import type { Loaded } from "../../load/load.ts";
import { placeOfLine } from "../../manifest/document.ts";

/** What envsubst would have replaced, and nyl leaves as it is. */
export function leftoverVariables({ context, resources }: Loaded): Fault[] {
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
