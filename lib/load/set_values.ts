// An ApplicationSet without `goTemplate` writes its generator's values as `{{values.x}}`, exactly as nyl writes its own.

import { isMapping, own, valueAt } from "../base/data.ts";
import { failIfAny, type Fault } from "../base/fault.ts";
import { lineAt, startsOfLines } from "../base/text.ts";
import { splitDocuments } from "../manifest/document.ts";
import { isApplicationSet } from "../manifest/identity.ts";
import { placeOf, type Resource } from "../manifest/resource.ts";
import type { Template } from "../template/tree.ts";

/** Fails for each tag in an ApplicationSet that nyl has filled in, although the set's generator has that value too. */
export function refuseAmbiguousValues(file: string, template: Template, resources: Resource[]): void {
  if (template.tags.length === 0) return;
  const sets = resources.filter(({ object }) => isApplicationSet(object) && !valueAt(object, ["spec", "goTemplate"]));
  failIfAny(sets.flatMap((set) => ambiguousTags(file, template, set)));
}

function ambiguousTags(file: string, { text, tags }: Template, set: Resource): Fault[] {
  const names = new Set(valueNamesIn(valueAt(set.object, ["spec", "generators"])));
  const place = placeOf(set);
  if (names.size === 0 || place.file !== file) return [];
  const lines = startsOfLines(text);
  const written = splitDocuments({ file, text }).findLast(({ offset }) => lineAt(lines, offset) <= (place.line ?? 1));
  if (!written) return [];

  return tags.flatMap((tag) => {
    const isInSet = tag.start >= written.offset && tag.end <= written.offset + written.text.length;
    if (!isInSet || tag.type !== "print" || tag.inComment) return [];
    const name = /^values\.([\w.-]+)$/.exec(tag.expression.written)?.[1];
    const line = lineAt(lines, tag.start);
    // Among the generators, such a tag hands nyl's value to the set.
    if (name === undefined || !names.has(name) || specFieldAt(set, line) === "generators") return [];
    return [{
      file,
      line,
      message: `values.${name} is set both in nyl.toml and by this ApplicationSet's generator`,
      hint: `For the generator's value, put {% raw %} and {% endraw %} around the tag. For nyl's, write ` +
        `{{ values${name.split(".").map((key) => `["${key}"]`).join("")} }}.`,
    }];
  });
}

/** The keys of every `values` in some generators, however deep those nest. A list's element may write `values.x` too. */
function valueNamesIn(part: unknown): string[] {
  if (Array.isArray(part)) return part.flatMap(valueNamesIn);
  if (!isMapping(part)) return [];
  const values = own(part, "values");
  const dotted = Object.keys(part).filter((key) => key.startsWith("values.")).map((key) => key.slice("values.".length));
  const nested = Object.entries(part).filter(([key]) => key !== "template").flatMap(([, child]) => valueNamesIn(child));
  return [...isMapping(values) ? Object.keys(values) : [], ...dotted, ...nested];
}

/** The field of the set's `spec` that a line of its file is in. */
function specFieldAt(set: Resource, line: number): string | undefined {
  const fields = Object.keys(set.object.spec ?? {}).map((key) => ({
    key,
    line: placeOf(set, ["spec", key]).line ?? 0,
  }));
  return fields.sort((a, b) => a.line - b.line).findLast((field) => field.line <= line)?.key;
}
