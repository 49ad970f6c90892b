// An export writes each file to a draft as soon as it is rendered.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { app, application, filesIn, fleet, pluginSource } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, release } from "../../support/repo.ts";

Deno.test("a file that was drafted before its namesake turned up ends in the right folder", async () => {
  const namesake = application("web", pluginSource("other/r.yaml"));
  namesake.metadata.namespace = "team";
  const it = fleet({ "apps/web.yaml": app("web"), "other/r.yaml": configMap("other") });
  const exported = async () => {
    succeeded(await it.run("export", "--out", "out"));
    return filesIn(`${it.dir}/out`);
  };
  const before = await exported();
  it.write({ "apps/parent.yaml": [release("parent"), namesake] });
  for (const files of [await exported(), (it.write({ out: null }), await exported())]) {
    const folders = Object.keys(files).filter((name) => name.includes("web")).sort();
    assert.deepEqual(folders, ["/web_argocd_in-cluster/manifests.yaml", "/web_team_in-cluster/manifests.yaml"]);
    assert.equal(files[folders[0]], before["/web/manifests.yaml"]);
    assert.match(files[folders[1]], /name: other/);
  }
  assert.deepEqual(readdirSync(`${it.dir}/out`).filter((name) => /^(web$|_|\.nyl-export-)/.test(name)), []);
});

Deno.test("an export that fails halfway leaves no file and no folder", async () => {
  const it = fleet({ "apps/a.yaml": app("a"), "apps/z.yaml": app("z", "k: '{{ values.missing }}'") });
  const before = readdirSync(it.dir);
  failed(await it.run("export", "--out", "new/deep/out"), "values.missing is undefined");
  assert.deepEqual(readdirSync(it.dir), before);
});

Deno.test("an export whose text is longer than one piece is written whole, and then left alone", async () => {
  const large = Array.from({ length: 5 }, (_, it) => configMap(`c${it}`, `k: ${"é".repeat(40_000)}`));
  const it = fleet({ "apps/a.yaml": [release("a"), ...large] });
  const written = async () => /(\d+) written/.exec((await it.run("export", "--out", "out")).stderr)[1];
  assert.deepEqual([await written(), await written()], ["2", "0"]);
  const text = it.read("out/a/manifests.yaml");
  assert.equal(text, large.join("---\n"));
  it.write({ "out/a/manifests.yaml": `${text}# more\n` });
  assert.deepEqual([await written(), it.read("out/a/manifests.yaml")], ["1", text]);
});
