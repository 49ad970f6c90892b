import type { Fault } from "../../base/fault.ts";
import { countNewlines } from "../../base/text.ts";
import { placeOfLine } from "../../manifest/document.ts";
import type { RenderedMember } from "../render_fleet.ts";
import { type Finding, warnings } from "./finding.ts";

/** The likely mistakes in one Application that renders. */
export function lintsOf(member: RenderedMember): Finding[] {
  return warnings("leftover-variable", leftoverVariables(member));
}

/** What envsubst would have replaced, and nyl leaves as it is. */
function leftoverVariables({ unit: { loaded } }: RenderedMember): Fault[] {
  const env = loaded?.context.variables.env ?? {};
  return [...new Set(loaded?.resources.map(({ document }) => document))].flatMap((document) =>
    [...document.text.matchAll(/\$\{(?:ARGOCD_ENV_)?(?:NYL_)?(\w+)\}/g)]
      .filter(([, name]) => Object.hasOwn(env, `NYL_${name}`))
      .map(({ 0: written, 1: name, index }) => ({
        ...placeOfLine(document, countNewlines(document.text, 0, index)),
        message: `${written} is left as it is, though NYL_${name} is set`,
        hint: `To put the value there, write {{ env.NYL_${name} }}.`,
      }))
  );
}
