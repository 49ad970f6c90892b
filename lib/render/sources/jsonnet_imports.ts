// Finds every file that a Jsonnet program can import. The language takes only a literal after `import`, so that needs
// no evaluation. The program is then run on a copy of those files, and can read nothing else.

import { decodeOutput, ESCAPES } from "../../base/text.ts";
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
const GAP = /\s+|(?:#|\/\/)[^\n]*|\/\*[^]*?\*\//y;
const STRING = /"((?:[^"\\]|\\[^])*)"|'((?:[^'\\]|\\[^])*)'/y;
const VERBATIM_STRING = /@(?:"((?:[^"]|"")*)"|'((?:[^']|'')*)')/y;

/** The files that some code imports, and those that they import. Of `libraries`, the last is looked in first. */
export function importedFiles(tree: Tree, entries: readonly Code[], libraries: readonly string[]): Files {
  const files: Files = new Map();
  const followed = new Set<string>();
  const pending = [...entries];
  for (const code of pending) {
    for (const { path, isCode } of importsIn(code.text)) {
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
  for (const dir of dirs) {
    const file = path.startsWith("/") || path.includes("\0") ? undefined : tryResolve(dir, path);
    if (file === undefined) {
      const message = `is Jsonnet that imports "${path}", which leads outside the repository`;
      throw new NotPreviewable([{ file: importer, message }]);
    }
    // Asking the tree for a folder's kind would make all that is in the folder an input.
    if (tree.locate(file).kind !== "dir" && tree.kind(file) === "file") return file;
  }
}

/**
 * Comments and strings are searched too. That may find an import too many, but no trick of quoting can hide one, as it
 * could from a lexer that differs from the program's.
 */
function importsIn(text: string): Import[] {
  function matchAt(pattern: RegExp, at: number): RegExpExecArray | null {
    pattern.lastIndex = at;
    return pattern.exec(text);
  }
  return [...text.matchAll(KEYWORD)].flatMap((keyword) => {
    let at = keyword.index + keyword[0].length;
    while (matchAt(GAP, at)) at = GAP.lastIndex;
    const path = unescaped(matchAt(STRING, at)) ?? unquoted(matchAt(VERBATIM_STRING, at));
    return path === undefined ? [] : [{ path, isCode: !keyword[1] }];
  });
}

function unescaped(match: RegExpExecArray | null): string | undefined {
  return (match?.[1] ?? match?.[2])?.replace(
    /\\(?:u([\da-fA-F]{4})|([^]))/g,
    (_, code, letter) => code ? String.fromCharCode(parseInt(code, 16)) : ESCAPES[letter] ?? letter,
  );
}

function unquoted(match: RegExpExecArray | null): string | undefined {
  return match?.[1]?.replaceAll('""', '"') ?? match?.[2]?.replaceAll("''", "'");
}
