import { replaceTags, type Tag } from "./tags.ts";

/** A block from its opening tag to its closing one, or a tag that stands alone. */
interface Block {
  keyword: string;
  start: number;
  end: number;
  parent?: Block;
  /** Whether anything in it gives a name a value that outlasts it. */
  binds: boolean;
}

const CONTENT_LINE = /(?=[^\s#])(?<=^[ \t]*)\S(?:.*\S)?/gm;
const OPENERS = new Set(["if", "for", "with", "macro", "call", "filter", "block", "autoescape"]);
/** Whatever is in these blocks is printed once, where it stands, or not at all. */
const IN_PLACE = new Set(["if", "with", ""]);

/** What it takes to render one part of a file as the whole would. */
export interface Bearing {
  /** The file with spaces for the other tags that stand close enough to spoil that part. */
  text: string;
  /** The tags in the part, those of the blocks around it, and the whole of each earlier block that defines something. */
  tags: readonly Tag[];
  /** Those of the first two kinds. */
  direct: readonly Tag[];
}

/** For the YAML document between two offsets. */
export function bearingOn(text: string, tags: readonly Tag[], start: number, end: number): Bearing {
  // A statement before the first line of content or after the last, as a loop often is, may belong to a neighbour.
  const inDocument = (tag: Tag): boolean => tag.start < end && tag.end > start;
  const silent = tags.filter((tag) => inDocument(tag) && (tag.type === "statement" || tag.open.startsWith("{#")));
  const lines = [...blanked(text, silent).slice(start, end).matchAll(CONTENT_LINE)];
  const from = start + (lines[0]?.index ?? 0);
  const to = lines.length === 0 ? from : start + lines.at(-1)!.index + lines.at(-1)![0].length;

  const blocks = blocksOf(tags);
  const overlaps = (block: Block): boolean => block.start < to && block.end > from;
  const reachesOut = (block: Block): boolean => overlaps(block) && (block.start < from || block.end > to);
  const direct = tags.filter(({ type }, index) => type !== "inert" && overlaps(blocks[index]));
  if (blocks.some((block) => reachesOut(block) && !IN_PLACE.has(block.keyword))) return { text, tags, direct };

  const { kept = [], others = [] } = Object.groupBy(tags, ({ type }, index) => {
    let block = blocks[index];
    if (type === "inert" || overlaps(block)) return "kept";
    while (block.parent && !overlaps(block.parent)) block = block.parent;
    return direct.length > 0 && block.start < from && block.binds ? "kept" : "others";
  });
  return { text: blanked(text, others.filter(inDocument)), tags: kept, direct };
}

/** `text` with spaces in the place of some tags, so that offsets and lines stay as they are. */
function blanked(text: string, tags: readonly Tag[]): string {
  if (tags.length === 0) return text;
  return replaceTags(text, tags, tags.map(({ start, end }) => text.slice(start, end).replace(/[^\n]/g, " ")));
}

/** The block that each tag opens, continues or closes. */
function blocksOf(tags: readonly Tag[]): Block[] {
  let open: Block | undefined;
  return tags.map(({ type, tokens, start, end }) => {
    const keyword = type === "statement" ? tokens[0]?.text ?? "" : "";
    const around = open;
    if (around && (keyword === "else" || keyword === "elif")) return around;
    if (around && keyword.startsWith("end")) {
      [around.end, open] = [end, around.parent];
      return around;
    }
    const opens = OPENERS.has(keyword) || (keyword === "set" && !tokens.some(({ text }) => text === "="));
    const block: Block = { keyword, start, end: opens ? Infinity : end, parent: around, binds: false };
    if (keyword === "set" || keyword === "macro") {
      for (let it: Block | undefined = block; it && !it.binds; it = it.parent) it.binds = true;
    }
    if (opens) open = block;
    return block;
  });
}
