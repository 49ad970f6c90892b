import { own } from "../../base/data.ts";
import type { Context } from "../../project/context.ts";
import { FILTERS } from "./filters.ts";
import { type Link, linksAt, tokenCount } from "./links.ts";
import { MAX_PRINTED_LENGTH, onlyPrint } from "./prints.ts";
import { replaceTags, type Tag } from "./tags.ts";

/** The value of one of a template's global names, secrets aside. `key` is the part of it that is used, if known. */
export function globalValue(context: Context, name: string, key: string | undefined): unknown {
  if (name === "values") return context.values(key);
  if (name !== "profile") return name === "env" ? context.variables.env : undefined;
  // A generator would otherwise drop every release that is switched on by the profile that was meant.
  context.checkProfile();
  return context.profile;
}

/**
 * Renders a file whose tags only look up simple values, as `values.db.port` and `env.NYL_BRANCH | slug` do. Starting
 * the engine would be a third of such a release's time. Undefined for any other file, and for one with a fault.
 */
export function renderLookups(text: string, tags: readonly Tag[], context: Context): string | undefined {
  if (!onlyPrint(tags)) return undefined;
  const printed: string[] = [];
  try {
    for (const tag of tags) {
      const value = lookUp(tag, context);
      if (!isSimple(value)) return undefined;
      printed.push(String(value));
    }
  } catch {
    // The engine's way will say what is wrong, and on which line.
    return undefined;
  }
  return replaceTags(text, tags, printed);
}

function lookUp({ tokens }: Tag, context: Context): unknown {
  const links = linksAt(tokens, 1, true);
  if (1 + tokenCount(links) !== tokens.length) return undefined;
  const key = links[0]?.type === "key" ? links[0].name : undefined;
  return links.reduce(follow, globalValue(context, tokens[0].text, key));
}

function follow(value: unknown, { type, name, tokens, bracket }: Link): unknown {
  if (name === undefined) return undefined;
  // In `ports.0` the key is a number, which no mapping has.
  if (type === "key") return bracket || tokens[1].type === "name" ? own(value, name) : undefined;
  const isOurs = type === "filter" && !bracket && Object.hasOwn(FILTERS, name);
  return isOurs && isSimple(value) ? FILTERS[name](value) : undefined;
}

/** Whether it is short, and JavaScript writes it as the engine would. */
function isSimple(value: unknown): boolean {
  if (typeof value === "string") return value.length <= MAX_PRINTED_LENGTH && value.isWellFormed();
  return typeof value === "boolean" || (Number.isSafeInteger(value) && !Object.is(value, -0));
}
