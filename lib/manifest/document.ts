import { cached, type FieldPath, once } from "../base/data.ts";
import { Failure, faultsOf, type Place } from "../base/fault.ts";
import { countNewlines, lineAt, startsOfLines } from "../base/text.ts";
import { type Outline, outlineOf, type RepeatedKey } from "./outline.ts";
import { type Numbers, type Parsed, parseYaml } from "./parse_yaml.ts";

/** The text of a file, or of a program's output, ready to be parsed. */
export interface Source {
  file: string;
  text: string;
  /** Set where the text came out of a template or a program, and its lines are not those of the file. */
  lineMap?: LineMap;
  /** Whether decrypted secrets may stand in the text. */
  secret?: boolean;
  /** Whether it is a manifest that the user can mend, rather than the output of a program or a download. */
  inRepository?: boolean;
}

/**
 * For each line of a text, the line of the user's file that gave rise to it, or the place in a file that this one
 * includes or imports. The last entry stands for any more.
 */
export interface LineMap {
  readonly lines: (number | Place)[];
}

/** Lines are wanted only for a fault, so they are worked out when they are first read or cloned. */
export function lineMapOf(find: () => LineMap["lines"]): LineMap {
  const lines = once(find);
  return {
    get lines() {
      return lines();
    },
  };
}

/** One YAML or JSON document of a source. */
export interface Document {
  source: Source;
  /** Where `text` starts in the source's. */
  offset: number;
  text: string;
  /** Whether `text` would mean the same between two `---` lines of our output. */
  portable: boolean;
}

const SEPARATOR = /(?:---|\.\.\.)(?<![^\n]...)(?:[ \t]*(?:#[^\n]*)?(?:\n|$)|[ \t]+)/g;
/** Matches text in which a line after the first ends a document. */
export const SEPARATOR_LINE = /\n(?:---|\.\.\.)[ \t\n]/;
const CONTENT = /(?<![^\n])(?!%)[ \t]*[^ \t\n#]/;
const JSON_START = /^\s*\{\s*"/;
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[{}]/gs;

/** Splits a source without parsing it, so that a broken document spoils no other. Empty documents are left out. */
export function splitDocuments(source: Source): Document[] {
  const documents: Document[] = [];
  const add = (from: number, to: number): void => {
    const text = source.text.slice(from, to);
    const content = CONTENT.exec(text);
    if (!content) return;
    // Kubernetes takes a leading brace for JSON, and any line that starts with three dashes for a separator.
    const portable = (from === 0 || source.text[from - 1] === "\n") && !/[{\ufeff]$/.test(content[0]) &&
      !text.startsWith("---") && !text.includes("\n---");
    if (portable || !JSON_START.test(text)) documents.push({ source, offset: from, text, portable });
    else for (const [at, json] of splitJson(text)) documents.push({ source, offset: from + at, text: json, portable });
  };
  let start = 0;
  SEPARATOR.lastIndex = 0;
  for (let match; (match = SEPARATOR.exec(source.text));) {
    add(start, match.index);
    start = SEPARATOR.lastIndex;
  }
  add(start, source.text.length);
  return documents;
}

/** JSON objects may stand back to back, with no separator. */
function splitJson(text: string): [offset: number, text: string][] {
  const starts: number[] = [];
  let depth = 0;
  let end = 0;
  for (const { 0: token, index } of text.matchAll(JSON_TOKEN)) {
    if (token === "{" && depth++ === 0 && text.slice(end, index).trim() === "") starts.push(starts.length && index);
    if (token === "}" && --depth === 0) end = index + 1;
  }
  return starts.map((start, index) => [start, text.slice(start, starts[index + 1])]);
}

export function parseDocument(document: Document, numbers?: Numbers): Parsed {
  try {
    return parseYaml(document.text, document.source, numbers);
  } catch (error) {
    throw new Failure(
      faultsOf(error).map((fault, index) => ({
        ...fault,
        // The parser quotes the alias or tag that it stumbled on, which may be most of an unquoted secret.
        message: document.source.secret ? fault.message.replace(/ ?(["<]|!<|: (?=.*%)).*/s, "") : fault.message,
        ...placeOfLine(document, (error as Failure).faults?.[index].line ?? firstLine(document)),
      })),
    );
  }
}

// One file can hold thousands of faults, so what it takes to place them is worked out once.
const lineStarts = new WeakMap<Source, number[]>();
const outlines = new WeakMap<Document, ReturnType<typeof outlineOf>>();

/** The keys that stand twice in one mapping of a document, in order. */
export function repeatedKeysIn(document: Document): RepeatedKey[] {
  return cached(outlines, document, () => outlineOf(document.text)).repeatedKeys;
}

/** Where a line of a document, counted from 0, stands in the user's file. */
export function placeOfLine({ source, offset }: Document, line: number): Place {
  const inSource = lineAt(cached(lineStarts, source, () => startsOfLines(source.text)), offset) + line;
  const lines = source.lineMap?.lines;
  const original = lines?.[inSource - 1] ?? lines?.at(-1) ?? inSource;
  return typeof original === "number" ? { file: source.file, line: original } : original;
}

/** Where a field is written or, failing that, the nearest field above it. */
export function placeOfField(document: Document, path: FieldPath = []): Place {
  let found: Outline | undefined;
  for (const key of path) {
    const part = (found ?? cached(outlines, document, () => outlineOf(document.text))).parts.get(key);
    if (!part) break;
    found = part;
  }
  return placeOfLine(document, found?.line ?? firstLine(document));
}

/** A document without its text, in which everything is said to stand at one place. */
export function documentAt({ file = "", line = 1 }: Place): Document {
  return { source: { file, text: "", lineMap: { lines: [line] } }, offset: 0, text: "", portable: false };
}

function firstLine({ text }: Document): number {
  return countNewlines(text, 0, text.search(CONTENT));
}
