// @ts-types="minijinja-js/dist/web/minijinja_js.d.ts"
import { Environment, initSync } from "minijinja-js/dist/web/minijinja_js.js";
import { type Mapping, once } from "../../base/data.ts";
import { fail, messageOf } from "../../base/fault.ts";
import { LIMITS, MiB } from "../../base/limits.ts";
import { host } from "../../host/mod.ts";
import { parseYaml } from "../../manifest/parse_yaml.ts";
import { FILTERS } from "./filters.ts";
import { withMemoryLimit } from "./wasm_limit.ts";

/** What a guarded template calls back. */
export interface Callbacks {
  undefinedAt(step: number, keys: string[]): never;
  secrets(): Mapping;
}

const loadEngine = once(() => initSync({ module: withMemoryLimit(host.templateEngine(), LIMITS.templateMemoryBytes) }));

let environment: Environment | undefined;
let callbacks: Callbacks;
/** The first error of a callback. Thrown through the engine it would wreck it, so it waits here. */
let pending: { error: unknown } | undefined;

function safely<A extends unknown[]>(callback: (...args: A) => unknown): (...args: A) => unknown {
  return (...args) => {
    try {
      return callback(...args);
    } catch (error) {
      pending ??= { error };
    }
  };
}

function fromEngine(value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, fromEngine(item)]));
  return Array.isArray(value) ? value.map(fromEngine) : value ?? null;
}

function createEnvironment(): Environment {
  loadEngine();
  const created = new Environment();
  created.undefinedBehavior = "strict";
  created.keepTrailingNewline = true;
  created.fuel = LIMITS.templateSteps;
  created.debug = false;
  created.enablePyCompat();
  created.removeGlobal("debug");
  created.addGlobal("__undefined", safely((step: number, keys: string[] = []) => callbacks.undefinedAt(step, keys)));
  created.addGlobal("__secrets", safely(() => callbacks.secrets()));
  for (const [name, filter] of Object.entries(FILTERS)) {
    created.addFilter(name, safely((value: unknown) => filter(fromEngine(value))));
    created.addFilter(`__${name}`, safely((json: string) => filter(parseYaml(json).value)));
  }
  return created;
}

/** Renders a guarded template. A fault has a line if the engine gave one, and never a file. */
export function runEngine(template: string, variables: Mapping, given: Callbacks): string {
  environment ??= createEnvironment();
  [callbacks, pending] = [given, undefined];
  const firstError = (): { error: unknown } | undefined => pending;
  let output: string;
  try {
    output = environment.renderStr(template, variables);
  } catch (error) {
    const first = firstError();
    if (first) throw first.error;
    return explain(error);
  }
  const first = firstError();
  if (first) throw first.error;
  return output;
}

function explain(error: unknown): never {
  const [, what, line] = /^(.*?)(?: \(in <string>:(\d+)\))?$/m.exec(messageOf(error))!;
  if (line === undefined) {
    // Only a trap has no line, and it leaves the environment locked.
    environment = undefined;
    fail(`the template needs more than ${LIMITS.templateMemoryBytes / MiB} MiB of memory, or nests too deeply`);
  }
  const message = what.includes("out of fuel") ? `the template takes more than ${LIMITS.templateSteps} steps` : what;
  fail(message, { line: Number(line) });
}
