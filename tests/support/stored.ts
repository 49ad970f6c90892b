import { cpSync } from "node:fs";
import { loadAll } from "js-yaml";
import { projectRoot } from "./nyl.ts";

const STORED = `${projectRoot}/tests/fixtures/stored/0.1.0`;

/** Copies a folder that the first release wrote into a test's folder, under the same name. */
export function withStored(it, name) {
  cpSync(`${STORED}/${name}`, `${it.dir}/${name}`, { recursive: true });
  return it;
}

/** The parent of an ApplySet that the first release applied, and then its members. */
export const storedApplySet = () => loadAll(Deno.readTextFileSync(`${STORED}/apply_set.yaml`));
