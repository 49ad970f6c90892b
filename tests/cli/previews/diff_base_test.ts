import assert from "node:assert/strict";
import { remoteManifest } from "../../support/charts.ts";
import { app, fleet, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { object, release } from "../../support/repo.ts";
import { scenario } from "../../support/scenario.ts";

const FINALIZED = { finalizers: ["resources-finalizer.argocd.argoproj.io"] };
const outline = ({ sections }) =>
  sections.map((
    { title, status, changes },
  ) => [title, status, ...changes.map((it) => `${it.action} ${it.kind} ${it.name}`)]);
const secret = (password) => object("v1", "Secret", "db", { stringData: { password, user: "same-user" } });

Deno.test("a change is shown by Application and resource, and the checkout is left as it was", async () => {
  const { files, change, expected } = scenario(import.meta, "one_change");
  const it = fleet(files).write(change);
  const status = it.git("status", "--porcelain", "--ignored");
  assert.equal(succeeded(await it.run("diff", "--base", "HEAD")), expected);
  assert.equal(it.git("status", "--porcelain", "--ignored"), status);
  assert.doesNotMatch(succeeded(await it.run("diff", "--base", "HEAD", "--summary")), /k: new/);
  assert.ok(succeeded(await it.run("diff", "--base", "HEAD", "--color", "always")).includes("\x1b[32m+  k: new"));
});

Deno.test("formatting, comments and key order are no difference", async () => {
  const it = fleet({ "apps/a.yaml": app("a", "k: v", "m: '1'") });
  it.write({
    "apps/a.yaml": [
      '# note\n{"data": {m: "1", k: v}, metadata: {name: a}, kind: ConfigMap, apiVersion: v1}',
      release("a"),
    ],
  });
  assert.equal(
    succeeded(await it.run("diff", "--base", "HEAD", "--exit-code")),
    "Changed files: 1 compared.\nNo differences.\n",
  );
});

Deno.test("--exit-code tells a difference from a failure", async () => {
  const it = fleet({ "apps/a.yaml": app("a") });
  assert.equal(
    (await it.write({ "apps/a.yaml": app("a", "k: v") }).run("diff", "--base", "HEAD", "--exit-code")).code,
    1,
  );
  it.write({ "apps/a.yaml": app("a", "k: [") });
  assert.equal((await it.run("diff", "--base", "HEAD", "--exit-code")).code, 2);
  failed(await it.run("diff", "--base", "HEAD"), "apps/a.yaml");
});

Deno.test("a renamed release comes first, as a removal and an addition, with the fate of its workloads", async () => {
  for (const [spec, fate] of [[{}, /stay in the cluster/], [FINALIZED, /DELETED with it/]]) {
    const it = fleet({ "apps/a.yaml": app("a"), "apps/db.yaml": app("db"), "apps/z.yaml": app("z") }, spec);
    const report = await it.write({ "apps/a.yaml": app("a", "k: v"), "apps/db.yaml": app("pg"), "apps/z.yaml": null })
      .diff();
    assert.deepEqual(outline(report), [
      ["z", "removed", "remove ConfigMap z"],
      ["db", "renamed", "remove ConfigMap db"],
      ["pg", "added", "add ConfigMap pg"],
      ["root", "changed", "add Application pg", "remove Application db", "remove Application z"],
      ["a", "changed", "change ConfigMap a"],
    ]);
    for (const section of report.sections.slice(0, 2)) assert.match(section.notes.join(" "), fate);
    assert.match(report.sections[1].notes[0], /becomes pg/);
  }
});

Deno.test("Secret values are masked in every format, and a changed one still shows as changed", async () => {
  const it = fleet({ "apps/a.yaml": [release("a"), secret("first-pw")] }).write({
    "apps/a.yaml": [release("a"), secret("second-pw")],
  });
  for (const format of ["text", "markdown", "json"]) {
    const output = succeeded(await it.run("diff", "--base", "HEAD", "-o", format));
    assert.doesNotMatch(output, /-pw|same-user/);
    assert.match(output, /\+ {2}password: .*\(after\)/);
  }
});

Deno.test("repository text stays text in Markdown and on a terminal", async () => {
  const hostile = {
    apiVersion: "v1",
    kind: "Thing",
    metadata: { name: "`@team` <img>\n# x\x1b[2J" },
    data: { a: "````\n</details>\n" },
  };
  const it = fleet({ "apps/a.yaml": app("a") }).write({ "apps/a.yaml": [...app("a"), hostile] });
  const markdown = succeeded(await it.run("diff", "--base", "HEAD", "-o", "markdown"));
  assert.ok(markdown.includes("`` Thing apps/`@team` <img>\uFFFD# x\uFFFD[2J ``"), markdown);
  assert.match(markdown, /^`{5}diff\n[^]*\n`{5}\n\n<\/details>\n$/m);
  assert.ok(!succeeded(await it.run("diff", "--base", "HEAD")).includes("\x1b"));
});

Deno.test("an unaffected Application is not rendered", async () => {
  const remote = remoteManifest("https://files.invalid/a.yaml");
  const it = fleet({ "apps/a.yaml": app("a"), "apps/b.yaml": [release("b"), remote] }).write({
    "apps/a.yaml": app("a", "k: v"),
  });
  assert.deepEqual(outline(await it.diff("--offline")), [["a", "changed", "change ConfigMap a"]]);
});

Deno.test("a release that was broken at the base, and a root that is new, can be compared", async () => {
  const it = fleet({ "apps/a.yaml": app("a", "k: [") }).write({ "apps/a.yaml": app("a") });
  assert.match((await it.diff()).sections[0].notes[0], /At HEAD it did not render/);
  it.git("rm", "--quiet", "--cached", ROOT);
  it.git("commit", "--quiet", "--message", "Drop the root");
  assert.deepEqual(outline(await it.diff()), [["root", "added", "add Application a"], [
    "a",
    "added",
    "add ConfigMap a",
  ]]);
});

Deno.test("a folder that became a file, and a file that became a folder, read as they were", async () => {
  const it = fleet({ "apps/x.yaml/a.yaml": app("a"), "apps/y.yaml": app("b"), "apps/c.yaml": app("c") });
  it.write({ "apps/x.yaml": null, "apps/y.yaml": null }).write({
    "apps/x.yaml": app("a", "k: v"),
    "apps/y.yaml/b.yaml": app("b"),
  });
  assert.deepEqual(outline(await it.diff()).map(([title]) => title), ["root", "a"]);
});

Deno.test("each --env-file is a cluster of its own", async () => {
  const gated = (value) => app("a", `k: {{ "${value}" if env.NYL_TIER == "prod" else "same" }}`);
  const it = fleet({
    "apps/a.yaml": gated("old"),
    "dev.env": "NYL_TIER=dev\n",
    "prod.env": "# live\r\nexport NYL_TIER='prod'\r\n",
  });
  it.write({ "apps/a.yaml": gated("new") });
  const output = succeeded(
    await it.run("diff", "--base", "HEAD", "--env-file", "dev.env", "--env-file", "prod.env", "--summary"),
  );
  assert.match(output, /^== a \(changed on prod\)\n[^]*^On dev: No differences\.\nOn prod: 0 to add/m);
  failed(await it.write({ "bad.env": "TIER=x\n" }).run("diff", "--base", "HEAD", "--env-file", "bad.env"), "bad.env:1");
});
