// @ts-types="@types/js-yaml"
import type { State } from "js-yaml";
import { traceYaml } from "./parse_yaml.ts";

/** Where a value is written, by its line from 0, and the same for each of its fields or items. */
export interface Outline {
  line: number;
  parts: Map<string | number, Outline>;
}

/** A key that an earlier key of the same mapping equals. */
export interface RepeatedKey {
  key: string;
  line: number;
  /** Whether the mapping is the document itself. */
  isAtTop: boolean;
}

interface Node extends Outline {
  value?: unknown;
  /** Whether a colon follows it. */
  isKey?: boolean;
  children: Node[];
}

const COLON = /[ \t]*:/y;

/** Parses a document again, this time for its positions. Only faults need them, so the first parse keeps none. */
export function outlineOf(text: string): Outline & { repeatedKeys: RepeatedKey[] } {
  const open: Node[] = [{ line: 0, parts: new Map(), children: [] }];
  const repeats: { key: Node; of: Outline["parts"] }[] = [];
  traceYaml(text, (event, state) => {
    if (event === "open") return void open.push({ line: state.line, parts: new Map(), children: [] });
    const closing = open.pop()!;
    open.at(-1)!.children.push(close(closing, state, (key) => repeats.push({ key, of: closing.parts })));
  });
  const { line, parts } = open[0].children[0] ?? open[0];
  const repeatedKeys = repeats.map(({ key, of }) => ({
    key: String(key.value),
    line: key.line,
    isAtTop: of === parts,
  }));
  return { line, parts, repeatedKeys: repeatedKeys.sort((a, b) => a.line - b.line) };
}

function close(node: Node, { result, input, position }: State, onRepeat: (key: Node) => void): Node {
  const { children, parts } = node;
  // The parser wraps a value in a second node when it has first tried it as a key.
  if (children.length === 1 && children[0].value === result) return children[0];
  children.forEach((child, index) => {
    if (Array.isArray(result)) parts.set(index, child);
    else if (child.isKey) {
      if (parts.has(String(child.value))) onRepeat(child);
      parts.set(String(child.value), { line: child.line, parts: (children[index + 1] ?? child).parts });
    }
  });
  COLON.lastIndex = position;
  return { ...node, children: [], value: result, isKey: COLON.test(input) };
}
