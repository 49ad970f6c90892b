// @ts-types="minijinja-js/dist/web/minijinja_js.d.ts"
import { Environment, initSync } from "minijinja-js/dist/web/minijinja_js.js";
import { type Mapping, once } from "../../base/data.ts";
import { Failure, type Fault, faultsOf, messageOf } from "../../base/fault.ts";
import { LIMITS, MiB } from "../../base/limits.ts";
import { nearest } from "../../base/nearest.ts";
import { host } from "../../host/mod.ts";
import { parseYaml } from "../../manifest/parse_yaml.ts";
import { ENGINE_FILTERS, FILTERS } from "./filters.ts";
import { WAYS_OUT } from "./tags.ts";
import { withMemoryLimit } from "./wasm_limit.ts";

/** What a guarded template calls back. */
export interface Callbacks {
  undefinedAt(step: number, keys: string[]): never;
  secrets(): Mapping;
}

const loadEngine = once(() => initSync({ module: withMemoryLimit(host.templateEngine(), LIMITS.templateMemoryBytes) }));

let environment: Environment | undefined;
let callbacks: Callbacks;
/** The faults of the first callback that failed. Thrown through the engine they would wreck it, so they wait here. */
let pending: Fault[] | undefined;

function safely<A extends unknown[]>(callback: (...args: A) => unknown): (...args: A) => unknown {
  return (...args) => {
    try {
      return callback(...args);
    } catch (error) {
      pending ??= faultsOf(error);
      return 0;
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
    created.addFilter(`__${name}`, safely((json: string) => [filter(parseYaml(json).value)]));
  }
  return created;
}

/** Renders a guarded template that stands in `file`. */
export function runEngine(file: string, template: string, variables: Mapping, given: Callbacks): string {
  environment ??= createEnvironment();
  callbacks = given;
  let stop: Fault | undefined;
  try {
    const output = environment.renderStr(template, variables);
    if (!pending) return output;
  } catch (error) {
    stop = explain(error);
  }
  const faults = pending ?? [stop!];
  pending = undefined;
  throw new Failure(faults.map((fault) => fault.file ? fault : { ...fault, file, line: stop?.line }));
}

function explain(error: unknown): Fault {
  // Later lines would quote the template.
  const [, what, line] = /^(.*?)(?: \(in <string>:(\d+)\))?$/m.exec(messageOf(error))!;
  if (line === undefined) {
    // Only a trap has no line, and it leaves the environment locked.
    environment = undefined;
    return {
      message: `the template needs more than ${LIMITS.templateMemoryBytes / MiB} MiB of memory, or nests too deeply`,
    };
  }
  const message = what.includes("out of fuel") ? `the template takes more than ${LIMITS.templateSteps} steps` : what;
  return { message, line: Number(line), hint: hintFor(what) };
}

function hintFor(what: string): string | undefined {
  if (what.startsWith("syntax error")) return WAYS_OUT;
  const filter = /^unknown filter: filter (\w+)/.exec(what)?.[1];
  if (filter === undefined) return undefined;
  const names = [...Object.keys(FILTERS), ...ENGINE_FILTERS];
  // Helm's b64enc and sha256sum are too far from ours to pass for typos.
  const meant = nearest(filter, names) ?? names.find((it) => it.startsWith(filter) || filter.startsWith(it));
  return meant && `Did you mean "${meant}"?`;
}
