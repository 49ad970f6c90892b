import { cached } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { suggest } from "../base/nearest.ts";
import { parseDocument, placeOfField, splitDocuments } from "../manifest/document.ts";
import type { Context } from "../project/context.ts";
import { resolvePath } from "../repository/paths.ts";
import { isAbsent, suggestPath } from "../repository/select.ts";
import { macOf } from "../secrets/sops_file.ts";
import { type Expression, textIn } from "./expression.ts";
import { exportsOf, type Names, type TemplateFile, templateFile } from "./names.ts";
import { parseTemplate } from "./parse.ts";
import { type FileUse, opensBlock } from "./statement.ts";
import type { Template } from "./tree.ts";

/** Is told of each file that a template includes or imports. */
export type OnUse = (template: Template, file: string) => void;

/**
 * The files that one template includes, imports or reads. One that is named inside a block is opened only when the
 * engine gets to its tag, so a branch that is not taken adds no input.
 */
export class OtherFiles {
  /** The file that is rendered, and then each that has been included or imported so far. */
  readonly templates: TemplateFile[];
  readonly #context: Context;
  readonly #onUse: OnUse | undefined;
  /** Each index in `templates`, by the file, the way in which it is used, and the names that it inherits. */
  readonly #numbers = new Map<string, number>();
  #lastMiss: string = "";

  constructor(file: string, template: Template, context: Context, onUse?: OnUse) {
    this.templates = [templateFile(file, template)];
    this.#context = context;
    this.#onUse = onUse;
  }

  /** Opens the files that no block surrounds, since the engine has to start again for each file that it meets. */
  openAhead(): void {
    for (const { template, names } of this.templates) {
      for (const [use, path] of usesOutsideBlocks(template)) {
        try {
          this.numberOf({ ...use, names }, path);
        } catch {
          // The engine reports this fault with its line, unless it stops at an earlier one.
          return;
        }
      }
    }
  }

  /** The index of the template that a statement uses: the first that exists, if it is given a list of paths. */
  numberOf({ include, imports, names }: FileUse & { names: Names }, written: unknown): number | undefined {
    const path = (include && Array.isArray(written) ? written : [written]).values().map((it) => this.#find(it))
      .find((it) => it !== undefined);
    if (path === undefined && include?.optional) return undefined;
    if (path === undefined) {
      fail(`there is no file to ${include ? "include" : "import"}`, { hint: this.explainLastMiss() });
    }

    const inherited = [names.bound, names.variables, names.modules].map((it) => [...it].sort().join());
    const key = [path, !include, ...inherited].join("\0");
    const number = cached(this.#numbers, key, () => {
      // A fleet's releases share a few files, and mostly use them with the same names.
      const used = this.#context.tree.remember(`template\0${key}`, (tree): TemplateFile => {
        const template = parseTemplate(tree.text(path), names.bound);
        return { ...templateFile(path, template, names), isImported: !include };
      });
      this.#onUse?.(used.template, path);
      return this.templates.push(used) - 1;
    });
    const exports = imports.length > 0 ? exportsOf(this.templates[number].template) : [];
    const lacking = imports.find(({ name }) => !exports.includes(name))?.name;
    if (lacking) fail(`${path} defines no ${lacking}`, { hint: suggest(lacking, exports) });
    return number;
  }

  /** What `read_file` or `read_yaml` gives, in a list that is empty if there is no such file. */
  read(reader: string, written: unknown): unknown[] {
    const path = this.#find(written);
    if (path === undefined) return [];
    return this.#context.tree.remember(`${reader}\0${path}`, (tree) => {
      const text = tree.text(path);
      return [reader === "read_file" ? text : dataIn(path, text)];
    });
  }

  explainLastMiss(): string {
    const hint = suggestPath(this.#context.tree, this.#lastMiss) ??
      "A path starts at the release's folder, or with / at the repository's root.";
    return `${this.#lastMiss} does not exist. ${hint}`;
  }

  #find(written: unknown): string | undefined {
    if (typeof written !== "string" || written === "") fail("a path has to be text, and not empty");
    const { tree, dir } = this.#context;
    // An Application lists its inputs, and is generated without the key.
    if (this.#context.holdsPlaceholder(written)) fail("a path cannot depend on a secret");
    const path = resolvePath(dir, written);
    if (!isAbsent(tree, path)) return path;
    this.#lastMiss = path;
    return undefined;
  }
}

/** The statements that use a file whose path is written out, and that no `if`, loop or macro surrounds. */
function usesOutsideBlocks({ tags }: Template): [FileUse, path: string][] {
  let depth = 0;
  return tags.filter((tag) => tag.type === "statement").flatMap(({ keyword, statement }): [FileUse, string][] => {
    depth += opensBlock(keyword, statement) ? 1 : keyword.startsWith("end") ? -1 : 0;
    const path = statement.use && depth === 0 ? textIn(statement.parts[0] as Expression) : undefined;
    return path === undefined ? [] : [[statement.use!, path]];
  });
}

/** A file with nothing in it gives an empty mapping, so that `default` applies to its keys. */
function dataIn(file: string, text: string): unknown {
  const [document, second] = splitDocuments({ file, text });
  if (second) fail("read_yaml takes a file of one document", placeOfField(second));
  const value = document && parseDocument(document, "as written").value;
  if (macOf(value) === undefined) return value ?? {};
  fail("SOPS has encrypted this file, and read_yaml decrypts nothing", {
    file,
    hint: "Name it in a nyl-secrets.yaml, and write {{ secrets.KEY }}.",
  });
}
