import assert from "node:assert/strict";
import { readResources } from "../../lib/manifest/resource.ts";
import type { Run } from "./measure.ts";

export interface Peer extends Run {
  name: string;
  /** How many times as fast as this peer nyl has to be. Below 1, it may take that much longer. */
  target?: number;
}

/** One row of the table. */
export interface Case {
  work: string;
  nyl: Run;
  peer?: Peer;
  maxMegabytes?: number;
  /** Throws unless nyl did the work, and the peer the same, given what each printed. */
  check(ours: string, theirs: string): void;
}

/** Makes its fixtures below `dir` as it goes. `nyl` is the binary to time. */
export type Group = (dir: string, nyl: string) => AsyncIterable<Case> | Iterable<Case>;

export interface Named {
  kind: string;
  metadata: { name: string; namespace?: string };
}

/** The parts of an Argo CD Application that the benchmarks read. */
export interface Application extends Named {
  spec: {
    source: { path?: string; helm?: { values?: string }; plugin: { env: { name: string; value: string }[] } };
    destination: { namespace: string };
  };
}

export function nameOf({ kind, metadata }: Named): string {
  return `${kind}/${metadata.name}`;
}

/** Sorted by kind and name. */
export function objectsIn<T extends Named>(text: string): T[] {
  return readResources({ file: "the output", text }).map(({ object }) => object as unknown as T)
    .sort((a, b) => nameOf(a) < nameOf(b) ? -1 : 1);
}

export function sameObjects(ours: string, theirs: string): void {
  assert.ok(objectsIn(ours).length > 0, "nothing was rendered");
  assert.deepEqual(objectsIn(ours), objectsIn(theirs));
}

/** Checks that some text stands in the output this many times. */
export function counts(text: string, expected: number): (output: string) => void {
  return (output) => assert.equal(output.split(text).length - 1, expected);
}

/** The text of each Application's manifests in an export, without the root's. */
export function exportedTo(out: string): string[] {
  return [...Deno.readDirSync(out)].filter(({ name, isDirectory }) => isDirectory && name !== "root")
    .map(({ name }) => Deno.readTextFileSync(`${out}/${name}/manifests.yaml`));
}
