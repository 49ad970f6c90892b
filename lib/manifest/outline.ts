// @ts-types="@types/js-yaml"
import type { State } from "js-yaml";
import { traceYaml } from "./parse_yaml.ts";

/** Where a value is written, by its line from 0, and the same for each of its fields or items. */
export interface Outline {
  line: number;
  parts: Map<string | number, Outline>;
}

interface Node extends Outline {
  value?: unknown;
  /** Whether a colon follows it. */
  isKey?: boolean;
  children: Node[];
}

const COLON = /[ \t]*:/y;

/** Parses a document again, this time for its positions. Only faults need them, so the first parse keeps none. */
export function outlineOf(text: string): Outline {
  const open: Node[] = [{ line: 0, parts: new Map(), children: [] }];
  traceYaml(text, (event, state) => {
    if (event === "open") return void open.push({ line: state.line, parts: new Map(), children: [] });
    const node = close(open.pop()!, state);
    open.at(-1)!.children.push(node);
  });
  return open[0].children[0] ?? open[0];
}

function close(node: Node, { result, input, position }: State): Node {
  const { children, parts } = node;
  // The parser wraps a value in a second node when it has first tried it as a key.
  if (children.length === 1 && children[0].value === result) return children[0];
  children.forEach((child, index) => {
    if (Array.isArray(result)) parts.set(index, child);
    else if (child.isKey) {
      parts.set(String(child.value), { line: child.line, parts: (children[index + 1] ?? child).parts });
    }
  });
  COLON.lastIndex = position;
  return { ...node, children: [], value: result, isKey: COLON.test(input) };
}
