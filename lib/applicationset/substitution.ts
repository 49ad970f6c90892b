import { isAtLeast, isNewerThanKnown } from "../argocd/releases.ts";
import { cached, type FieldPath, isMapping, type Mapping, own, put } from "../base/data.ts";
import { fail, Failure, faultsOf } from "../base/fault.ts";
import { placeOf, type Resource } from "../manifest/resource.ts";
import type { Budget } from "./budget.ts";
import { executeTemplate, type MissingKey } from "./go_template/execute.ts";
import { parseTemplate, UnknownFunction } from "./go_template/parse.ts";
import type { ApplicationSetSpec } from "./schema.ts";
import { Unsupported } from "./unsupported.ts";

/**
 * What a generator gives for one Application. With `goTemplate` the values nest; without it they are all text, under
 * keys such as `path.basename`.
 */
export type Parameters = Mapping;

export type Fill<T> = (parameters: Parameters) => T;

/** Puts parameters into the text of one ApplicationSet, in the syntax that the set has chosen. */
export class Substitution {
  readonly goTemplate: boolean;
  readonly budget: Budget;
  readonly #set: Resource;
  /** Of Argo CD. */
  readonly #version: string | undefined;
  readonly #missingKey: MissingKey;
  readonly #compiled = new Map<string, Fill<string>>();

  constructor(set: Resource, { goTemplate, goTemplateOptions }: ApplicationSetSpec, budget: Budget, version?: string) {
    const option = goTemplateOptions.at(-1)?.split("=")[1];
    this.goTemplate = goTemplate;
    this.budget = budget;
    this.#set = set;
    this.#version = version;
    this.#missingKey = option === "zero" || option === "error" ? option : "default";
  }

  /** Runs `work`, and places those of its faults that name no file at a field of the set. */
  at<T>(path: FieldPath, work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw this.placed(error, path);
    }
  }

  placed(error: unknown, path: FieldPath): Error {
    if (error instanceof UnknownFunction && isNewerThanKnown(this.#version)) {
      return new Unsupported(`${error.message} that nyl knows, but Argo CD ${this.#version} may have it`);
    }
    return error instanceof Unsupported ? error : new Failure(faultsOf(error, placeOf(this.#set, path)));
  }

  text(text: string, path: FieldPath): Fill<string> {
    if (!text.includes("{{")) return () => text;
    const fill = this.at(path, () => cached(this.#compiled, text, () => this.#compile(text)));
    return (parameters) => this.at(path, () => fill(parameters));
  }

  /** Fills in all text within a value, keys included. The fields that `isValues` names are a generator's `values`. */
  value<T>(value: T, path: FieldPath, isValues: (path: FieldPath) => boolean = () => false): Fill<T> {
    if (typeof value === "string") return this.text(value, path) as Fill<T>;
    if (typeof value !== "object" || value === null) return () => value;
    if (isValues(path)) return this.#valuesOfGenerator(value as Mapping, path) as Fill<T>;
    const entries = Object.entries(value).map(([key, child], index) => {
      const childPath = [...path, isMapping(value) ? key : index];
      return { key: this.text(key, childPath), child: this.value(child, childPath, isValues) };
    });
    return (parameters) => {
      this.budget.spend(entries.length);
      if (!isMapping(value)) return entries.map(({ child }) => child(parameters)) as T;
      const filled: Mapping = {};
      for (const { key, child } of entries) put(filled, key(parameters), child(parameters));
      return filled as T;
    };
  }

  /**
   * The `values` of a matrix's second generator, given the parameters of its first. Argo CD 3.5 fills in those that
   * need no other parameter, and leaves the rest for the generator itself. Earlier releases leave them all.
   */
  #valuesOfGenerator(values: Mapping, path: FieldPath): Fill<Mapping> {
    if (!isAtLeast(this.#version, "3.5")) return () => values;
    const fills = Object.entries(values).map(([key, text]) => (
      { key, fill: this.at([...path, key], () => this.#compileIfResolvable(String(text))) }
    ));
    return (parameters) => Object.fromEntries(fills.map(({ key, fill }) => [key, fill(parameters)]));
  }

  #compileIfResolvable(text: string): Fill<string> {
    if (!this.goTemplate) return compileOldSyntax(text, this.budget);
    const template = parseTemplate(text);
    return (parameters) => {
      try {
        return executeTemplate(template, parameters, "error", this.budget);
      } catch (error) {
        if (error instanceof Unsupported) throw error;
        // The generator runs the template again, and reports any fault that is not about a missing parameter.
        return text;
      }
    };
  }

  #compile(text: string): Fill<string> {
    if (!this.goTemplate) return compileOldSyntax(text, this.budget);
    const template = parseTemplate(text);
    return (parameters) => executeTemplate(template, parameters, this.#missingKey, this.budget);
  }
}

/** Replaces each `{{name}}` that names a parameter, and leaves every other as it is written. */
function compileOldSyntax(text: string, budget: Budget): Fill<string> {
  const closesOnItsLine = (line: string): boolean => line.includes("{{") && line.includes("}}", line.indexOf("{{") + 2);
  if (!text.split("\n").some(closesOnItsLine)) return () => text;
  const tags: { before: string; written: string; name: string }[] = [];
  let at = 0;
  for (let start; (start = text.indexOf("{{", at)) !== -1;) {
    const end = text.indexOf("}}", start + 2);
    if (end === -1) fail("a {{ has no }}");
    const written = text.slice(start, end + 2);
    tags.push({ before: text.slice(at, start), written, name: written.slice(2, -2).trim() });
    at = end + 2;
  }
  return (parameters) => {
    let filled = "";
    for (const { before, written, name } of tags) {
      const value = name === "" ? undefined : own(parameters, name);
      const piece = before + (typeof value === "string" ? value : written);
      budget.spendOnText(piece.length + 1);
      filled += piece;
    }
    return filled + text.slice(at);
  };
}
