import { join } from "node:path";
import * as fc from "fast-check";
import { type FieldPath, formatField, valueAt, withValueAt } from "../../../lib/base/data.ts";
import { samplesOf } from "../../support/property.ts";
import type { Cluster, KubeObject } from "./cluster.ts";

export interface Mutant {
  object: KubeObject;
  /** What was done to it. */
  change: string;
}

const OTHER_VALUES = [
  "three",
  "3",
  "",
  "Not valid!",
  "a.b",
  3,
  -1,
  1.5,
  2 ** 31,
  true,
  null,
  {},
  { a: 1 },
  [],
  ["a b"],
  [null],
];

/** Copies of sound objects, each with one value replaced, one field removed or one key misspelt. Always the same ones. */
export async function mutantsOf(objects: KubeObject[], count: number): Promise<Mutant[]> {
  const places = objects.map((object) => pathsIn(object).filter((path) => !isIdentity(path)));
  const choice = fc.noBias(fc.tuple(fc.nat(objects.length - 1), fc.nat(), fc.nat(3), fc.constantFrom(...OTHER_VALUES)));
  return (await samplesOf(choice, count)).map(([which, where, how, other]: [number, number, number, unknown]) => {
    const [object, path] = [objects[which], places[which][where % places[which].length]];
    const [parent, key] = [path.slice(0, -1), path.at(-1)];
    if (how > 1 || typeof key !== "string") {
      return { object: withValueAt(object, path, other), change: `${formatField(path)} is ${JSON.stringify(other)}` };
    }
    const { [key]: value, ...rest } = valueAt(object, parent) as KubeObject;
    const changed = withValueAt(object, parent, how === 0 ? rest : { ...rest, [`${key}z`]: value });
    return { object: changed, change: `${formatField(path)} is ${how === 0 ? "removed" : "misspelt"}` };
  });
}

function pathsIn(value: unknown, path: FieldPath = []): FieldPath[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => {
    const below = [...path, Array.isArray(value) ? Number(key) : key];
    return [below, ...pathsIn(item, below)];
  });
}

/** Without these an object does not render, so no schema is asked. */
function isIdentity(path: FieldPath): boolean {
  return ["apiVersion", "kind", "metadata", "metadata.name", "metadata.namespace"].includes(formatField(path));
}

/** For each object, what `kubectl apply --dry-run=server --validate=strict` says against it, or "" if it is accepted. */
export async function refusalsOf(cluster: Pick<Cluster, "kubectl">, objects: KubeObject[]): Promise<string[]> {
  const dir = await Deno.makeTempDir({ prefix: "nyl-mutants-" });
  // With two failures or more, kubectl names the file of each.
  const refused = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" }, data: 1 };
  [...objects, refused, refused].forEach((object, index) => {
    Deno.writeTextFileSync(join(dir, `${index}.json`), JSON.stringify(object));
  });
  const said = await cluster.kubectl(["apply", "--dry-run=server", "--validate=strict", "-f", dir])
    .catch((error: Error) => error.message).finally(() => Deno.remove(dir, { recursive: true }));
  const lines = Map.groupBy(said.split(/\n|(?=unable to decode)/), (line) => Number(/\/(\d+)\.json"/.exec(line)?.[1]));
  if (!lines.has(objects.length)) throw new Error(`kubectl did not get to the objects: ${said}`);
  return objects.map((_, index) => lines.get(index)?.join("\n") ?? "");
}

/** Whether the server refused an object for an unknown field or a wrong type, all of which `check` has to find. */
export function breaksSchema(refusal: string): boolean {
  return /unknown field|cannot unmarshal|must be of type|quantities must match|illegal base64|parsing time/.test(
    refusal,
  );
}
