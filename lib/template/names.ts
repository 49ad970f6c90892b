import { variablesIn } from "./print_rules.ts";
import { BODY } from "./statement.ts";
import type { Template } from "./tree.ts";

/** The names that a file's tags can use, besides the globals. */
export interface Names {
  /** All that a statement gives a value, here or in a file that uses this one. */
  bound: ReadonlySet<string>;
  /** `env`, and the names that get their value from it. */
  variables: ReadonlySet<string>;
  /** The names that stand for an imported file. */
  modules: ReadonlySet<string>;
}

/** A template as one render uses it. */
export interface TemplateFile {
  file: string;
  template: Template;
  names: Names;
  /** The names of the file that includes or imports this one. Undefined for the file that is rendered. */
  inherited?: Names;
  isImported?: boolean;
}

export function templateFile(file: string, template: Template, inherited?: Names): TemplateFile {
  const statements = template.tags.filter((tag) => tag.type === "statement");
  const own = new Set(statements.flatMap(({ statement }) => statement.binds));
  const names = {
    bound: new Set([BODY, ...inherited?.bound ?? [], ...own]),
    variables: variablesIn(template.tags, inherited?.variables ?? []),
    modules: new Set([
      ...inherited?.modules.difference(own) ?? [],
      ...statements.flatMap(({ statement }) => statement.use?.module ?? []),
    ]),
  };
  return { file, template, names, inherited };
}

/** The names that can be imported from a file. */
export function exportsOf({ tags }: Template): string[] {
  return tags.filter((tag) => tag.type === "statement").flatMap(({ keyword, statement: { binds, use } }) =>
    keyword === "macro" ? binds.slice(0, 1) : keyword === "set" || use?.imports.length ? binds : []
  );
}
