// @ts-types="minijinja-js/dist/web/minijinja_js.d.ts"
import { Environment, initSync } from "minijinja-js/dist/web/minijinja_js.js";
import { type Mapping, once } from "../base/data.ts";
import { Failure, type Fault, faultsOf, messageOf } from "../base/fault.ts";
import { LIMITS, MiB } from "../base/limits.ts";
import { host, type Meters } from "../host/mod.ts";
import { escapeUnprintable } from "../manifest/emit_yaml.ts";
import { parseYaml } from "../manifest/parse_yaml.ts";
import { FILTERS, nearestFilter } from "./filters.ts";

/** What a compiled template calls back. */
export interface Callbacks {
  undefinedAt(step: number, keys: string[]): never;
  secrets(): Mapping;
  /** Returns the marker for a value, whose JSON is given unless it is text. */
  print(index: number, text: string, json: string | undefined): string;
  /** Returns the marker for a tag that is not evaluated. */
  skip(tag: number): string;
  toText(skeleton: string): string;
  /** Returns the number of the file that a statement uses, or "" if there is none to use. */
  fileFor(use: number, paths: unknown): string;
  /** Returns a list of what the function gives, which is empty if there is no such file. */
  read(reader: string, path: unknown): unknown[];
}

/** A compiled template, and the file that it comes from. */
export interface EngineSource {
  file: string;
  /** What the other templates know it by. */
  name: string;
  source: string;
}

/** The units of work that a file has left. Every run of the engine for that file draws on them. */
export interface WorkBudget {
  work: number;
}

/** A fault outside the macros of an imported file, of which the engine tells neither the cause nor the line. */
export class ImportFailure extends Failure {}

const PAGE_BYTES = 65536;
/** What a call out of the engine costs, besides one unit for each character that it takes or gives. */
const CALLBACK_WORK = 200;

let callbacks: Callbacks;
/** The faults of the first callback that failed. Thrown through the engine they would wreck it, so they wait here. */
let pending: Fault[] | undefined;

function fromEngine(value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, fromEngine(item)]));
  return Array.isArray(value) ? value.map(fromEngine) : value ?? null;
}

function createEnvironment({ work }: Meters): Environment {
  const metered = <A extends unknown[]>(callback: (...args: A) => unknown) => (...args: A): unknown => {
    try {
      const result = callback(...args);
      const texts = [...args, result].flat().filter((it) => typeof it === "string");
      work.value -= texts.reduce((sum, text) => sum + text.length, CALLBACK_WORK);
      return result;
    } catch (error) {
      pending ??= faultsOf(error);
      // The engine may go on, as it does inside `map`, and a fault is slow to make.
      work.value -= 1000 * CALLBACK_WORK;
      return 0;
    }
  };
  const environment = new Environment();
  environment.undefinedBehavior = "strict";
  environment.keepTrailingNewline = true;
  environment.debug = false;
  environment.enablePyCompat();
  environment.removeGlobal("debug");
  // Most give their result in a list, so that the `first` after them stops the engine if they fail.
  const functions = {
    __undefined: (step: number, keys: string[] = []) => callbacks.undefinedAt(step, keys),
    __secrets: () => callbacks.secrets(),
    __print: (index: number, text: string, json?: string) => [callbacks.print(index, text, json ?? undefined)],
    __fileFor: (use: number, paths: unknown) => [callbacks.fileFor(use, paths)],
    __read: (reader: string, path: unknown) => callbacks.read(reader, path),
    __skip: (tag: number) => [callbacks.skip(tag)],
  };
  for (const [name, it] of Object.entries(functions)) environment.addGlobal(name, metered(it as () => unknown));
  environment.addFilter("__text", metered((skeleton: string) => [callbacks.toText(skeleton)]));
  environment.addFilter("__escapeUnprintable", metered((json: string) => [escapeUnprintable(json)]));
  for (const [name, filter] of Object.entries(FILTERS)) {
    // The first is for `map("quote")`, which names a filter while the template runs.
    environment.addFilter(name, metered((...args: unknown[]) => filter(...args.map(fromEngine))));
    const fromJson = (json: string, args: string = "[]"): unknown[] => [
      filter(parseYaml(json).value, ...parseYaml(args).value as unknown[]),
    ];
    environment.addFilter(`__${name}`, metered(fromJson));
  }
  return environment;
}

const engine = once(() => {
  const exports = initSync({ module: host.templateEngine() as BufferSource });
  const { memory, __wbindgen_add_to_stack_pointer: moveStack } = exports;
  const meters = exports as unknown as Meters;
  meters.work.value = LIMITS.templateWork;
  meters.pages.value = memory.buffer.byteLength / PAGE_BYTES;
  meters.maxPages.value = LIMITS.templateMemoryBytes / PAGE_BYTES;
  const environment = createEnvironment(meters);

  // The stack grows down from here, and all of the engine's state lies above.
  const [stackTop, pages] = [moveStack(0), meters.pages.value];
  const fresh = new Uint8Array(memory.buffer.slice(stackTop, pages * PAGE_BYTES));
  /** Puts the engine back as it was at first. That mends it after a trap, and gives each template the same limits. */
  function reset(work: number): void {
    meters.work.value = LIMITS.templateWork;
    moveStack(stackTop - moveStack(0));
    new Uint8Array(memory.buffer).set(fresh, stackTop);
    meters.pages.value = pages;
    meters.work.value = work;
  }
  return { environment, meters, reset };
});

/** Renders the first of some templates. A fault has a line if the engine knows it. */
export function runEngine(sources: EngineSource[], variables: Mapping, budget: WorkBudget, given: Callbacks): string {
  const { environment, meters, reset } = engine();
  reset(budget.work);
  [callbacks, pending] = [given, undefined];
  let stop: Fault | undefined;
  try {
    for (const { name, source } of sources.slice(1)) environment.addTemplate(name, source);
    const output = environment.renderStr(sources[0].source, variables);
    if (!pending) return output;
  } catch (error) {
    stop = explain(error, meters, sources);
  } finally {
    budget.work = meters.work.value;
  }
  if (stop?.message.startsWith("could not render include")) throw new ImportFailure(pending ?? [stop]);
  const place = { file: stop?.file ?? sources[0].file, line: stop?.line };
  throw new Failure((pending ?? [stop!]).map((fault) => fault.file ? fault : { ...fault, ...place }));
}

function explain(error: unknown, { work }: Meters, sources: EngineSource[]): Fault {
  if (work.value < 0) {
    return { message: `the template takes more than ${LIMITS.templateWork / 1e6} million steps of the engine` };
  }
  // Later lines would quote the template. Only a trap has no line.
  const [, said, name, line] = /^(.*?)(?: \(in (\S+):(\d+)\))?$/m.exec(messageOf(error))!;
  if (line === undefined) {
    const limit = LIMITS.templateMemoryBytes / MiB;
    return { message: `the template needs more than ${limit} MiB of memory, or nests too deeply` };
  }
  // A file that another includes is compiled into a macro, whose end an open block runs into.
  const message = said.replace("unknown statement endmacro", "a block is not closed");
  const filter = /^unknown filter: filter (\w+)/.exec(message)?.[1];
  const meant = filter && nearestFilter(filter);
  return {
    file: sources.find((it) => it.name === name)?.file,
    message,
    line: Number(line),
    hint: meant && `Did you mean "${meant}"?`,
  };
}
