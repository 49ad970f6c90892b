import assert from "node:assert/strict";
// @ts-types="@types/js-yaml"
import { CORE_SCHEMA, loadAll } from "js-yaml";
import type { Run } from "./measure.ts";

export interface Peer extends Run {
  name: string;
  /** How many times as fast as this peer nyl has to be. Below 1, it may take that much longer. */
  target?: number;
  /** Throws unless the two did the same work, given what each printed. */
  agrees?(ours: string, theirs: string): void;
}

/** One row of the table, or one for each peer. */
export interface Case {
  work: string;
  nyl: Run;
  peers: Peer[];
  maxMegabytes?: number;
  /** Throws unless nyl did the work, given what it printed. */
  check?(output: string): void;
}

/** Makes its fixtures below `dir` as it goes. `nyl` is the command to time. */
export type Group = (dir: string, nyl: string[]) => AsyncIterable<Case> | Iterable<Case>;

interface Named {
  kind: string;
  metadata: { name: string; namespace?: string };
}

export function objectsIn(text: string): Named[] {
  const key = ({ kind, metadata }: Named): string => `${kind}/${metadata.name}`;
  return (loadAll(text, null, { schema: CORE_SCHEMA }) as Named[]).filter((it) => it)
    .sort((a, b) => key(a) < key(b) ? -1 : 1);
}

export function sameObjects(ours: string, theirs: string): void {
  assert.ok(objectsIn(ours).length > 0, "nothing was rendered");
  assert.deepEqual(objectsIn(ours), objectsIn(theirs));
}

/** For charts, whose objects nyl gives a namespace. */
export function sameButNamespaces(ours: string, theirs: string): void {
  const [a, b] = [ours, theirs].map((text) =>
    objectsIn(text).map((it) => ({ ...it, metadata: { ...it.metadata, namespace: undefined } }))
  );
  assert.ok(a.length > 0, "nothing was rendered");
  assert.deepEqual(a, b);
}

/** Checks that some text stands in the output this many times. */
export function counts(text: string, expected: number): (output: string) => void {
  return (output) => assert.equal(output.split(text).length - 1, expected);
}
