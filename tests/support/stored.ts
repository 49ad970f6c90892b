import { cpSync } from "node:fs";
import { loadAll } from "js-yaml";
import { projectRoot } from "./nyl.ts";

const STORED = `${projectRoot}/tests/fixtures/stored`;

/** Copies a folder that a release wrote into a test's folder, under the same name. */
export function withStored(it, name, version = "0.1.0") {
  cpSync(`${STORED}/${version}/${name}`, `${it.dir}/${name}`, { recursive: true });
  return it;
}

/** The parent of an ApplySet that a release applied, and then its members. */
export const storedApplySet = (version = "0.1.0") =>
  loadAll(Deno.readTextFileSync(`${STORED}/${version}/apply_set.yaml`));
