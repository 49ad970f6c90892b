import type { Tag } from "./tags.ts";

/** A block from its opening tag to its closing one, or a tag that stands alone. */
interface Block {
  keyword: string;
  start: number;
  end: number;
  parent?: Block;
  /** Whether anything in it gives a name a value that outlasts it. */
  binds: boolean;
}

const OPENERS = new Set(["if", "for", "with", "macro", "call", "filter", "block", "autoescape"]);
/** Whatever is in these blocks is printed once, where it stands, or not at all. */
const IN_PLACE = new Set(["if", "with", ""]);

/**
 * The tags that can have a bearing on the text between two offsets: those in it, those of the blocks around it, and
 * the whole of each earlier block that defines something.
 */
export function tagsBearingOn(tags: readonly Tag[], from: number, to: number): readonly Tag[] {
  const overlaps = ({ start, end }: Block): boolean => start < to && end > from;
  const blocks = blocksOf(tags);
  const reachesOut = (block: Block): boolean => overlaps(block) && (block.start < from || block.end > to);
  if (blocks.some((block) => reachesOut(block) && !IN_PLACE.has(block.keyword))) return tags;
  return tags.filter(({ type }, index) => {
    let block = blocks[index];
    if (type === "inert" || overlaps(block)) return true;
    while (block.parent && !overlaps(block.parent)) block = block.parent;
    return block.start < from && block.binds;
  });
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
