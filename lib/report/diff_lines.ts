/** A unified diff of two objects, as YAML that is written to be compared and not to be parsed. */

import { structuredPatch, type StructuredPatchHunk } from "diff";
import { compareText, isMapping, type Mapping } from "../base/data.ts";
import { emitInline, emitYaml } from "../manifest/emit_yaml.ts";
import { childField, itemLabels } from "./structure.ts";

/** Past this many differing lines, finding the shortest diff takes longer than reading a plain one. */
const MAX_EDITS = 3000;

interface Line {
  text: string;
  /** The mapping, list or text that the line is a part of, such as `spec.containers[web]`. */
  within: string;
}

/** A side that is undefined has no object. */
export function diffLines(base: Mapping | undefined, head: Mapping | undefined): string[] {
  const baseLines = base ? linesOf(base) : [];
  const headLines = head ? linesOf(head) : [];
  const hunks = base && head ? hunksBetween(baseLines, headLines) : undefined;
  if (hunks) return hunks.flatMap((hunk) => [hunkHeading(hunk, baseLines, headLines), ...hunk.lines]);
  return [...baseLines.map(({ text }) => `-${text}`), ...headLines.map(({ text }) => `+${text}`)];
}

function hunksBetween(base: Line[], head: Line[]): StructuredPatchHunk[] | undefined {
  const joined = (lines: Line[]): string => lines.map(({ text }) => `${text}\n`).join("");
  return structuredPatch("", "", joined(base), joined(head), "", "", { context: 3, maxEditLength: MAX_EDITS })?.hunks;
}

/** Where Git names the function that a hunk is in, this names the field, unless the hunk's own lines show it. */
function hunkHeading(hunk: StructuredPatchHunk, base: Line[], head: Line[]): string {
  const ranges = `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`;
  const context = hunk.lines.findIndex((line) => !line.startsWith(" "));
  const isRemoved = hunk.lines[context].startsWith("-");
  const { within } = isRemoved ? base[hunk.oldStart - 1 + context] : head[hunk.newStart - 1 + context];
  const showsTopLevelKey = hunk.lines.slice(0, context + 1).some((line) => /^.\S/.test(line));
  return showsTopLevelKey ? ranges : `${ranges} ${within}`;
}

/** What stands before the first line of a mapping or list, such as the dash of an item, and before its other lines. */
interface Margins {
  lead: string;
  indent: string;
}

function linesOf(object: Mapping): Line[] {
  const lines: Line[] = [];

  function writeNested(parent: Child, { lead, indent }: Margins): void {
    const inner = `${indent}  `;
    for (const [index, child] of childrenOf(parent).entries()) {
      const start = (index === 0 ? lead : indent) + child.start;
      if (!isNested(child.value)) {
        const { header, body } = scalarOf(child.value);
        lines.push({ text: `${start} ${header}`, within: parent.field });
        for (const line of body) lines.push({ text: line && inner + line, within: child.field });
      } else if (Array.isArray(parent.value)) {
        writeNested(child, { lead: `${start} `, indent: inner });
      } else {
        lines.push({ text: start, within: parent.field });
        writeNested(child, { lead: inner, indent: inner });
      }
    }
  }

  writeNested({ name: "", start: "", field: "", value: object }, { lead: "", indent: "" });
  return lines;
}

/** An entry of a mapping or an item of a list. `start` is its key with a colon, or a dash. */
interface Child {
  name: string;
  start: string;
  field: string;
  value: unknown;
}

function childrenOf({ name, field, value: parent }: Child): Child[] {
  if (Array.isArray(parent)) {
    const labels = itemLabels(name, parent);
    return parent.map((value, index) => ({ name: "", start: "-", field: `${field}[${labels[index]}]`, value }));
  }
  if (!isMapping(parent)) return [];
  return keysOf(parent).map((key) => (
    { name: key, start: `${emitInline(key)}:`, field: childField(field, key), value: parent[key] }
  ));
}

function keysOf(mapping: Mapping): string[] {
  return Object.keys(mapping).filter((key) => mapping[key] !== undefined).sort(compareText);
}

function isNested(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : isMapping(value) && keysOf(value).length > 0;
}

/**
 * A text of several lines is always a block, even where YAML would need quotes for it. If every line ends in CRLF, the
 * header says so, and a change of line ends is then one line of the diff.
 */
function scalarOf(value: unknown): { header: string; body: string[] } {
  if (typeof value !== "string") return { header: emitYaml(value).trimEnd(), body: [] };
  if (!value.includes("\n")) return { header: emitInline(value), body: [] };
  const isCrlf = !/(?<!\r)\n/.test(value);
  const body = value.split(isCrlf ? "\r\n" : "\n");
  const hasLastLineEnd = body.at(-1) === "";
  if (hasLastLineEnd) body.pop();
  return { header: `${hasLastLineEnd ? "|" : "|-"}${isCrlf ? " # CRLF line ends" : ""}`, body };
}
