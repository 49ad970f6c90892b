import { cached } from "../base/data.ts";
import { type CallExpression, type Expression, namesIn, nodesIn } from "./expression.ts";
import { opensBlock, type Statement } from "./statement.ts";
import { partsOfTag, type Print, type StatementTag, type Template } from "./tree.ts";

/** What a tag's expressions hold. */
interface Contents {
  variables: string[];
  /** The calls of functions, macros and methods. */
  calls: CallExpression[];
  /** Whether running the tag may pass over some of them, as `a or b` does. */
  branches: boolean;
}

/** A print or a statement, with what the blocks around it say of when it runs. */
export interface PlacedTag extends Pick<Contents, "variables" | "calls"> {
  tag: Print | StatementTag;
  /** The macro that it is part of, if no other block surrounds that macro. */
  macro: string | undefined;
  /** Whether all of it runs whenever that macro does, or else whenever the file does. */
  isSure: boolean;
}

/** The blocks whose tags run whenever their opening tag does. */
const UNCONDITIONAL = ["with", "filter", "set"];

// A fleet's releases share their imported files, and what is parsed of the tags that they repeat.
const knownTemplates = new WeakMap<Template, PlacedTag[]>();
const knownContents = new WeakMap<Expression | Statement, Contents>();

export function placedTags(template: Template): PlacedTag[] {
  return cached(knownTemplates, template, () => {
    const blocks: StatementTag[] = [];
    return template.tags.filter((tag) => tag.type === "print" || tag.type === "statement").map((tag) => {
      const placed = place(tag, blocks);
      if (tag.type === "print") return placed;
      if (opensBlock(tag.keyword, tag.statement)) blocks.push(tag);
      else if (tag.keyword.startsWith("end")) blocks.pop();
      return placed;
    });
  });
}

export function macroOpenedBy(tag: Print | StatementTag): string | undefined {
  return tag.type === "statement" && tag.keyword === "macro" ? tag.statement.binds[0] : undefined;
}

export function isInComment(tag: Print | StatementTag): boolean {
  return tag.type === "print" && tag.inComment === true;
}

/** `blocks` are those around the tag, the outermost first. */
function place(tag: Print | StatementTag, blocks: readonly StatementTag[]): PlacedTag {
  const parsed: Expression | Statement = tag.type === "print" ? tag.expression : tag.statement;
  const { variables, calls, branches } = cached(knownContents, parsed, () => contentsOf(tag));
  const macro = macroOpenedBy(blocks[0] ?? tag);
  const isInBranch = blocks.slice(macro ? 1 : 0).some(({ keyword }) => !UNCONDITIONAL.includes(keyword));
  return { tag, variables, calls, macro, isSure: !isInBranch && !branches && !isInComment(tag) };
}

function contentsOf(tag: Print | StatementTag): Contents {
  const parts = partsOfTag(tag);
  const nodes = nodesIn(parts);
  const words = [...parts, ...nodes.flatMap((it) => it.type === "compound" ? it.parts : [])];
  const hasDefaults = tag.type === "statement" && ["macro", "call"].includes(tag.keyword) && words.includes("=");
  return {
    variables: namesIn(parts),
    calls: nodes.filter((it): it is CallExpression => it.type === "call" || it.type === "method"),
    branches: hasDefaults || nodes.some(({ type }) => type === "conditional") ||
      ["if", "and", "or"].some((it) => words.includes(it)),
  };
}
