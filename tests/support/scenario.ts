import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { CORE_SCHEMA, load, Type } from "js-yaml";

const schema = CORE_SCHEMA.extend(new Type("!regexp", { kind: "scalar", construct: (text) => new RegExp(text) }));

/**
 * Reads the folder `scenarios/<name>` beside a test file. tests/cli/README.md describes such a folder.
 *
 *     const { files, change, expected } = scenario(import.meta, "one_change");
 *     assert.equal(succeeded(await fleet(files).write(change).run("diff", "--base", "HEAD")), expected);
 */
export function scenario({ dirname }, name) {
  const dir = join(dirname, "scenarios", name);
  const result = { files: {}, change: {} };
  for (const entry of readdirSync(dir, { recursive: true, withFileTypes: true }).filter((it) => !it.isDirectory())) {
    const path = relative(dir, join(entry.parentPath, entry.name));
    const text = Deno.readTextFileSync(join(dir, path));
    if (path === "expected.txt") result.expected = text;
    else if (path === "expected.yaml") result.expected = load(text, { schema });
    else if (path.startsWith("change/")) result.change[relative("change", path)] = text;
    else result.files[path] = text;
  }
  if (!result.expected) throw new Error(`${dir} needs an expected.txt or an expected.yaml`);
  return result;
}
