import { cached, isMapping, type Mapping, put } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";

// js-yaml turns every key into a string before we see it, so the parser stands these in for what must stay
// recognisable. A lone surrogate cannot come from a UTF-8 file.
const MARK = "\uDFFF";
export const NULL_MARK = `${MARK}null`;
export const NOT_FINITE_MARK = `${MARK}nan`;
/** Followed by a number, so that a mapping can hold several. */
export const MERGE_MARK = `${MARK}<<`;

/** What aliases may still add to each file. A limit for each document would be none for a file of many. */
const allowances = new WeakMap<object, { values: number; characters: number }>();

/**
 * Finishes a parsed document: replaces the marks, applies `<<` in the order that Kubernetes does, and expands aliases
 * into copies, within limits.
 */
export function expandAliases(document: unknown, length: number, file: object): unknown {
  const left = cached(allowances, file, () => ({ values: LIMITS.aliasValues, characters: LIMITS.fileBytes }));
  // A document pays for what it spells out itself, whatever those before it have used up.
  left.values = Math.max(left.values, 0) + length;
  left.characters = Math.max(left.characters, 0) + length;

  function visit(value: unknown, depth: number): unknown {
    if (typeof value === "string" && !value.startsWith(MARK)) left.characters -= value.length;
    if (--left.values < 0 || left.characters < 0) {
      fail("its aliases expand to too much", { hint: "Use fewer nested aliases." });
    }
    if (depth > LIMITS.nesting) fail(`it nests more than ${LIMITS.nesting} levels deep, or an alias holds itself`);
    if (typeof value === "string") return value.startsWith(MARK) ? unmark(value) : value;
    if (Array.isArray(value)) return value.map((item) => visit(item, depth + 1));
    if (!isMapping(value)) return value;

    const result: Mapping = {};
    for (const [key, child] of Object.entries(value)) {
      left.characters -= key.length;
      if (key === "[object Object]") {
        fail("a mapping stands where a key should", { hint: "Put quotes around text that starts with {{." });
      }
      if (!key.startsWith(MARK)) put(result, key, visit(child, depth + 1));
      else if (key.startsWith(MERGE_MARK)) mergeInto(result, visit(child, depth + 1), value);
      else fail("a key is null or not a finite number", { hint: "Put quotes around it." });
    }
    return result;
  }
  return visit(document, 0);
}

function unmark(mark: string): unknown {
  if (mark === NOT_FINITE_MARK) fail("Kubernetes cannot hold .inf or .nan", { hint: "Put quotes around it." });
  return mark === NULL_MARK ? null : "<<";
}

/** A merge overrides the keys written before it. Of several merged mappings, the first wins. */
function mergeInto(result: Mapping, merged: unknown, written: Mapping): void {
  for (const source of [merged].flat().reverse()) {
    if (!isMapping(source)) fail("<< needs a mapping or a list of mappings");
    for (const [key, value] of Object.entries(source)) {
      // JavaScript moves whole-number keys to the front, so take them to follow the merge, as they nearly always do.
      if (!(/^\d+$/.test(key) && Object.hasOwn(written, key))) put(result, key, value);
    }
  }
}
