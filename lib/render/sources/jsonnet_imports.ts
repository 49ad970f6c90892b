// Finds every file that a Jsonnet program can import. The language takes only a literal after `import`, so that needs
// no evaluation. The program is then run on a copy of those files, and can read nothing else.

import { decodeOutput, ESCAPES, REPLACEMENT_CHARACTER } from "../../base/text.ts";
import { dirOf, tryResolve } from "../../repository/paths.ts";
import type { Files } from "../../repository/tar.ts";
import type { Tree } from "../../repository/tree.ts";
import { NotPreviewable } from "./source.ts";

/** Jsonnet code, and the folder in which its imports are looked for first. */
export interface Code {
  /** What messages call it. */
  file: string;
  dir: string;
  text: string;
}

interface Import {
  path: string;
  /** False for `importstr` and `importbin`. */
  isCode: boolean;
}

const KEYWORD = /import(str|bin)?/g;
const STEPS_FOR_EACH_CHARACTER = 50;
/** In bytes. Something longer that follows the word import is prose. */
const LONGEST_NAME = 255;

/** The files that some code imports, and those that they import. Of `libraries`, the last is looked in first. */
export function importedFiles(tree: Tree, entries: readonly Code[], libraries: readonly string[]): Files {
  const files: Files = new Map();
  const followed = new Set<string>();
  const pending = [...entries];
  for (const code of pending) {
    for (const { path, isCode } of importsIn(code)) {
      const file = findImport(tree, path, [code.dir, ...libraries.toReversed()], code.file);
      if (file === undefined) continue;
      const content = files.get(file) ?? tree.bytes(file);
      files.set(file, content);
      if (!isCode || followed.has(file)) continue;
      followed.add(file);
      pending.push({ file, dir: dirOf(file), text: decodeOutput(content) });
    }
  }
  return files;
}

/** A missing file is no fault yet, since Jsonnet reads only the imports that it needs. */
function findImport(tree: Tree, path: string, dirs: readonly string[], importer: string): string | undefined {
  // The C++ program reads some bytes that are not UTF-8 as a slash or a dot, and stops at a NUL.
  const isUnclear = path.includes(REPLACEMENT_CHARACTER) || path.includes("\0");
  for (const dir of dirs) {
    const file = path.startsWith("/") || isUnclear ? undefined : tryResolve(dir, path);
    if (file === undefined) {
      const message = `is Jsonnet that imports "${path}", which leads outside the repository`;
      throw new NotPreviewable([{ file: importer, message }]);
    }
    if (file.split("/").some((name) => new TextEncoder().encode(name).length > LONGEST_NAME)) continue;
    // Asking the tree for a folder's kind would make all that is in the folder an input.
    if (tree.locate(file).kind !== "dir" && tree.kind(file) === "file") return file;
  }
}

/**
 * Comments and strings are searched too. That may find an import too many, but no trick of quoting can hide one, as it
 * could from a lexer that differs from the program's.
 */
function importsIn({ file, text }: Code): Import[] {
  let steps = 0;
  return [...text.matchAll(KEYWORD)].flatMap((keyword) => {
    const start = keyword.index + keyword[0].length;
    const { path, end } = literalAt(text, afterGap(text, start));
    // Each search can pass over the same text, which would take long for a file that is made to that end.
    steps += end - start;
    if (steps > STEPS_FOR_EACH_CHARACTER * text.length) {
      throw new NotPreviewable([{ file, message: "is Jsonnet in which nyl cannot tell imports from comments" }]);
    }
    return path === undefined ? [] : [{ path, isCode: !keyword[1] }];
  });
}

/** Where the white space and the comments end that start at `start`. */
function afterGap(text: string, start: number): number {
  const after = (closer: string, from: number): number => {
    const found = text.indexOf(closer, from);
    return found === -1 ? text.length : found + closer.length;
  };
  for (let at = start;;) {
    if (/\s/.test(text.charAt(at))) at++;
    else if (text[at] === "#" || text.startsWith("//", at)) at = after("\n", at);
    else if (text.startsWith("/*", at)) at = after("*/", at + 2);
    else return at;
  }
}

/** The value of the string that starts at `start`, if one does, and how far the text was read. */
function literalAt(text: string, start: number): { path?: string; end: number } {
  const isVerbatim = text[start] === "@";
  const opening = isVerbatim ? start + 1 : start;
  const quote = text[opening];
  if (quote !== '"' && quote !== "'") return { end: start };
  for (let at = opening + 1; at < text.length; at++) {
    if (isVerbatim ? text.startsWith(quote + quote, at) : text[at] === "\\") at++;
    else if (text[at] === quote) {
      const written = text.slice(opening + 1, at);
      return { path: isVerbatim ? written.replaceAll(quote + quote, quote) : unescaped(written), end: at };
    }
  }
  return { end: text.length };
}

function unescaped(written: string): string {
  return written.replace(
    /\\(?:u([\da-fA-F]{4})|([^]))/g,
    (_, code, letter) => code ? String.fromCharCode(parseInt(code, 16)) : ESCAPES[letter] ?? letter,
  );
}
