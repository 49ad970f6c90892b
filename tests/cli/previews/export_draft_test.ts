// An export writes each file to a draft as soon as it is rendered.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { chart, helmChart, sopsKey } from "../../support/charts.ts";
import { app, application, filesIn, fleet, pluginSource, ROOT } from "../../support/fleet.ts";
import { failed, succeeded, tempDir } from "../../support/nyl.ts";
import { beforeEachCall } from "../../support/programs.ts";
import { configMap, object, release } from "../../support/repo.ts";
import { needs } from "../../support/tools.ts";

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

/** Starts an export of a fleet whose last release is a chart, and runs `meanwhile` once the others are drafted. */
async function exportAround(meanwhile, { files = {}, args = [], env = {}, prepare } = {}) {
  const plain = Array.from({ length: 30 }, (_, it) => [`apps/r${it}.yaml`, app(`r${it}`)]);
  const it = fleet({
    ...Object.fromEntries(plain),
    ...chart("charts/web"),
    "apps/z.yaml": [release("z"), helmChart("z", "/charts/web")],
    ...files,
  });
  await prepare?.(it);
  const gate = tempDir();
  const waiting = `[ "$1" != template ] || { touch ${gate}/reached; until [ -e ${gate}/open ]; do sleep 0.02; done; }`;
  const options = { env: { ...env, ...beforeEachCall("helm", waiting) } };
  const result = it.nyl(["export", ROOT, "--out", "build/out", "--no-cache", ...args], options);
  while (!existsSync(`${gate}/reached`)) await new Promise((resolve) => setTimeout(resolve, 10));
  try {
    await meanwhile(it);
  } finally {
    Deno.writeTextFileSync(`${gate}/open`, "");
  }
  return [it, await result];
}

const manifestsIn = ({ dir }) => Object.keys(filesIn(`${dir}/build/out`)).filter((it) => it.endsWith(".yaml"));

Deno.test("an export outlasts git clean, and another export to its folder", needs("helm"), async () => {
  const [it, result] = await exportAround(async (it) => {
    assert.equal(it.git("status", "--porcelain"), "");
    it.git("clean", "-fd");
    succeeded(await it.run("export", "--out", "build/out", "--app", "r1"));
  });
  succeeded(result);
  assert.equal(manifestsIn(it).length, 32);
});

Deno.test("an export whose draft or whose kept files are taken away changes nothing", needs("helm"), async () => {
  const [cleaned, first] = await exportAround((it) => it.git("clean", "-fdx"));
  failed(first, "nothing was exported");
  assert.ok(!existsSync(`${cleaned.dir}/build`));

  const prepare = async (it) => succeeded(await it.run("export", "--out", "build/out", "--app", "r*"));
  const [edited, second] = await exportAround((it) => it.write({ "build/out/r1/manifests.yaml": "# other\n" }), {
    prepare,
  });
  failed(second, "nothing was exported");
  assert.ok(!manifestsIn(edited).includes("/z/manifests.yaml"));
});

Deno.test("no secret is on the disk until everything has rendered", needs("helm", "sops"), async () => {
  const key = await sopsKey();
  const files = {
    "apps/a.yaml": [release("a"), object("v1", "Secret", "s", { stringData: { k: "{{ secrets.password }}" } })],
    "nyl-secrets.yaml": "type: sops\npath: secrets.yaml\n",
    "secrets.yaml": await key.encrypt("password: hunter2-hunter2\n"),
  };
  const written = ({ dir }) => Object.values(filesIn(`${dir}/build`)).join("\n");
  const [it, result] = await exportAround((it) => {
    assert.match(written(it), /name: r1$/m);
    assert.doesNotMatch(written(it), /hunter2/);
  }, { files, args: ["--include-secrets"], env: key.env });
  succeeded(result);
  assert.match(written(it), /hunter2/);
});

Deno.test("a folder that cannot be written does not hide the fleet's faults", async () => {
  const it = fleet({ "apps/a.yaml": app("a"), "apps/b.yaml": app("b", "k: '{{ values.missing }}'"), "file": "" });
  failed(await it.run("export", "--out", "file/out"), "values.missing is undefined");
  failed(await it.write({ "apps/b.yaml": null }).run("export", "--out", "file/out"), "file/out: cannot be written");
});
