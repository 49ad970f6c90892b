import { cached } from "../base/data.ts";
import { namesIn } from "./expression.ts";
import { opensBlock } from "./statement.ts";
import { partsOfTag, replaceSpans, type Tag, type Template } from "./tree.ts";

/** A block from its opening tag to its closing one, or a tag that stands alone. */
interface Block {
  keyword: string;
  start: number;
  end: number;
  parent?: Block;
}

const CONTENT_LINE = /(?=[^\s#])(?<=^[ \t]*)\S(?:.*\S)?/gm;
/** Whatever is in these blocks is printed once, where it stands, or not at all. */
const IN_PLACE = new Set(["if", "with", ""]);
/** Stands for the name of a `set` whose effect cannot be followed by name, such as `{% set ns.total = 1 %}`. */
const ANY_NAME = "";

/** What it takes to render one document of a file as the whole file would. */
export interface Affecting {
  /** The file with only the tags that affect the document. The others are plain text, or spaces inside the document. */
  template: Template;
  /** The tags in the document, and those of the blocks around it. The rest define names that these use. */
  direct: Tag[];
}

/**
 * The tags that affect the YAML document between two offsets. For the second document here, those are the `if`, the
 * first `set` and its own tag. A fault in any other tag does not stop that document from being read.
 *
 *     {% set name = "web" %}{% set port = values.port %}
 *     {% if values.on %}
 *     port: {{ port }}
 *     ---
 *     name: {{ name }}
 *     {% endif %}
 */
export function tagsAffecting(template: Template, start: number, end: number): Affecting {
  const { text, tags } = template;
  // A statement before the first line of content or after the last, as a loop often is, may belong to a neighbour.
  const inDocument = (tag: Tag): boolean => tag.start < end && tag.end > start;
  const silent = tags.filter((tag) => inDocument(tag) && (keywordOf(tag) !== "" || tag.type === "comment"));
  const lines = [...blanked(text, silent).slice(start, end).matchAll(CONTENT_LINE)];
  const from = start + (lines[0]?.index ?? 0);
  const to = lines.length === 0 ? from : start + lines.at(-1)!.index + lines.at(-1)![0].length;

  const blocks = blocksOf(tags);
  const overlaps = (block: Block): boolean => block.start < to && block.end > from;
  const reachesOut = (block: Block): boolean => overlaps(block) && (block.start < from || block.end > to);
  const isVerbatim = ({ type }: Tag): boolean => type === "comment" || type === "raw";
  const direct = tags.filter((tag, index) =>
    overlaps(blocks[index]) && !isVerbatim(tag) && !(tag.type === "print" && tag.inComment)
  );
  if (blocks.some((block) => reachesOut(block) && !IN_PLACE.has(block.keyword))) return { template, direct };

  const earlier = new Map<Block, Tag[]>();
  tags.forEach((tag, index) => {
    let block = blocks[index];
    while (block.parent && !overlaps(block.parent)) block = block.parent;
    if (block.end <= from) cached(earlier, block, () => []).push(tag);
  });
  const defining = definitionsFor(direct, [...earlier.values()]);
  const { kept = [], others = [] } = Object.groupBy(
    tags,
    (tag, index) => isVerbatim(tag) || overlaps(blocks[index]) || defining.has(tag) ? "kept" : "others",
  );
  return { template: { ...template, text: blanked(text, others.filter(inDocument)), tags: kept }, direct };
}

/** The part of a template before an offset, if each tag there stands alone. Otherwise the whole template. */
export function templateUpTo(template: Template, end: number): Template {
  const tags = template.tags.filter(({ start }) => start < end);
  const standsAlone = (tag: Tag): boolean =>
    tag.end <= end && (tag.type === "print" || (tag.type === "statement" && !opensBlock(tag.keyword, tag.statement)));
  return tags.every(standsAlone) ? { ...template, text: template.text.slice(0, end), tags } : template;
}

/** The variables that a tag reads. */
export function namesUsedBy(tag: Tag): string[] {
  return namesIn(partsOfTag(tag));
}

/** The tags of those `blocks` that define a name which `users` need, directly or through another definition. */
function definitionsFor(users: readonly Tag[], blocks: readonly Tag[][]): Set<Tag> {
  const byName = new Map<string, Tag[][]>();
  for (const block of blocks) {
    for (const name of new Set(block.flatMap(namesDefinedBy))) cached(byName, name, () => []).push(block);
  }
  const wanted = new Set(users.length === 0 ? [] : [ANY_NAME]);
  let passed = 0;
  function want(tag: Tag): void {
    for (const name of namesUsedBy(tag)) wanted.add(name);
    if (tag.type !== "statement" || !tag.statement.use) return;
    // A file that is included or imported sees every name that is defined before that.
    for (; blocks[passed]?.[0].start < tag.start; passed++) {
      for (const name of blocks[passed].flatMap(namesDefinedBy)) wanted.add(name);
    }
  }
  users.forEach(want);
  const needed = new Set<Tag[]>();
  // The loop also visits the names that it adds.
  for (const name of wanted) {
    for (const block of byName.get(name) ?? []) {
      if (!needed.has(block)) block.forEach(want);
      needed.add(block);
    }
  }
  return new Set([...needed].flat());
}

/** The names that a tag gives a value which may outlast its block. */
function namesDefinedBy(tag: Tag): string[] {
  if (!["set", "macro", "import", "from"].includes(keywordOf(tag))) return [];
  return tag.type === "statement" && tag.statement.binds.length > 0 ? tag.statement.binds : [ANY_NAME];
}

function keywordOf(tag: Tag): string {
  return "keyword" in tag ? tag.keyword ?? "" : "";
}

/** `text` with spaces in the place of some tags, so that offsets and lines stay as they are. */
function blanked(text: string, tags: readonly Tag[]): string {
  const blank = (part: string): string => part.split("\n").map(({ length }) => " ".repeat(length)).join("\n");
  return replaceSpans(text, tags, ({ start, end }) => blank(text.slice(start, end)));
}

/** The block that each tag opens, continues or closes. */
function blocksOf(tags: readonly Tag[]): Block[] {
  let open: Block | undefined;
  return tags.map((tag) => {
    const keyword = keywordOf(tag);
    const around = open;
    if (around && (keyword === "else" || keyword === "elif")) return around;
    if (around && keyword.startsWith("end")) {
      [around.end, open] = [tag.end, around.parent];
      return around;
    }
    const opens = opensBlock(keyword, tag.type === "statement" ? tag.statement : undefined);
    const block: Block = { keyword, start: tag.start, end: opens ? Infinity : tag.end, parent: around };
    if (opens) open = block;
    return block;
  });
}
