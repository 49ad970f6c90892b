import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { projectRoot } from "../support/nyl.ts";

const LAYERS = [
  ...["cli", "plan", "check", "export", "vendor", "inspect", "change", "fleet"],
  ...["cluster", "report", "schema", "render"],
  ...["controllers", "applicationset", "manager", "load", "template", "kustomize", "workers", "project", "secrets"],
  ...["helm", "argocd", "repository", "manifest", "base", "host"],
];

const modules = readdirSync(`${projectRoot}/lib`, { recursive: true }).filter((path) => path.endsWith(".ts"))
  .map((path) => ({
    path,
    code: Deno.readTextFileSync(`${projectRoot}/lib/${path}`).replace(/^\s*(\/\/|\/?\*).*/gm, ""),
  }));
const imports = modules.flatMap(({ path, code }) =>
  Array.from(code.matchAll(/(?:from |import\(|^import )"(\.[^"]+\.ts)"/gm), ([, to]) => [path, join(dirname(path), to)])
);
const rank = (path) => LAYERS.indexOf(path.split("/")[0]);

Deno.test("every module is in a layer, and imports point down", () => {
  assert.ok(imports.length > modules.length);
  assert.deepEqual(modules.map(({ path }) => path).filter((path) => rank(path) === -1), []);
  assert.deepEqual(imports.filter(([from, to]) => rank(from) > rank(to)), []);
});

Deno.test("only lib/host knows the runtime", () => {
  const runtime = /\b(Deno|Bun)\.\w|\bprocess\.\w|\bBuffer\.\w|"bun:|"node:(?!path"|util")/;
  const knowing = modules.filter(({ code }) => runtime.test(code)).map(({ path }) => path);
  assert.deepEqual(new Set(knowing.map((path) => path.split("/")[0])), new Set(["host"]), knowing.join());
  assert.deepEqual(imports.filter(([from, to]) => rank(from) < rank(to) && /^host\/(?!mod\.ts)/.test(to)), []);
});

Deno.test("the generator imports no other controller", () => {
  const own = "controllers/application_generator/";
  const others = imports.filter(([from, to]) => from.startsWith(own) && to.startsWith("controllers/"))
    .filter(([, to]) => !to.startsWith(own));
  assert.deepEqual(others, []);
});

Deno.test("no files import each other in a circle, types included", () => {
  let left = imports;
  // An import of a file that itself imports nothing that is left cannot be part of a circle.
  for (let count = Infinity; left.length < count;) {
    count = left.length;
    const [importers, imported] = [0, 1].map((end) => new Set(left.map((it) => it[end])));
    left = left.filter(([from, to]) => importers.has(to) && imported.has(from));
  }
  assert.deepEqual(left, []);
});

Deno.test("the fleet knows the renderer only by its jobs and results", () => {
  const inside = /^(render\/(?!job|run_job|controllers)|load\/|template\/|project\/context)/;
  assert.deepEqual(imports.filter(([from, to]) => /^(fleet|change|check)\//.test(from) && inside.test(to)), []);
});
