import assert from "node:assert/strict";
import { Ajv } from "ajv";
import { parse } from "smol-toml";
import { component, helmChart, remoteManifest } from "../../support/charts.ts";
import { nyl, projectRoot, succeeded } from "../../support/nyl.ts";
import { generator, release } from "../../support/repo.ts";

const validator = async (...args) => new Ajv().compile(JSON.parse(succeeded(await nyl(["schema", ...args]))));

Deno.test("the manifest schema takes our kinds and other people's, and refuses our kinds' typos", async () => {
  const isValid = await validator();
  const ours = [
    release("a"),
    generator(),
    helmChart("a", "web"),
    component("a", "Web"),
    remoteManifest("https://a.test/a"),
  ];
  for (const object of ours) {
    assert.ok(isValid(object), JSON.stringify(isValid.errors));
    assert.ok(!isValid({ ...object, sepc: {} }), object.kind);
  }
  assert.ok(isValid({ apiVersion: "v1", kind: "ConfigMap", anything: 1 }));
  assert.ok(!isValid(release("Fix/ABC_1")));
  assert.ok(!isValid(generator(undefined, { manifestGeneratePaths: "all" })));
});

Deno.test("one kind's schema takes only that kind", async () => {
  const isValid = await validator("application-generator");
  assert.deepEqual([isValid(generator()), isValid(release("a"))], [true, false]);
});

Deno.test("the schema of nyl.toml takes both layouts of profiles", async () => {
  const isValid = await validator("config");
  assert.ok(isValid(parse(Deno.readTextFileSync(`${projectRoot}/examples/monorepo/nyl.toml`))));
  assert.ok(isValid({ profile: { values: { prod: { a: 1 } } } }));
  assert.ok(!isValid({ profile: { prod: { valeus: {} } } }));
});
