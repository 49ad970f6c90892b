import assert from "node:assert/strict";
import { formatChecked } from "../../lib/report/format_checked.ts";
import { withKinds } from "../../lib/report/kinds.ts";
import { hasDifferences } from "../../lib/report/review.ts";
import { formatted, identityOf, object, report, reviewOf, section, workload } from "../support/reviews.ts";

const settings = (name, k) => object("ConfigMap", name, { data: { k } });
const edit = (title) => section(title, [settings(title, "old")], [settings(title, "new")]);
const rowsOf = (comment) => comment.split("\n").filter((line) => line.startsWith("| ")).slice(1);
const tanka = { name: "mesh", reason: "it uses the plugin tanka", remedy: "Export its manifests." };

Deno.test("a file that is not compared is a difference, and no format reads as an all-clear", () => {
  const files = ["mesh/a.jsonnet", "mesh/b.jsonnet"].map((path) => ({
    status: "not compared",
    path,
    readers: [tanka],
  }));
  for (const reports of [[report([])], [report([], "eu"), report([edit("web")], "us")]]) {
    assert.ok(hasDifferences({ reports, files }));
    for (const format of ["text", "markdown", "html"]) {
      const output = formatted({ reports, files }, format);
      assert.doesNotMatch(output, /No differences/);
      assert.match(output, /2 changed files not compared\./);
      assert.match(output, /mesh\/a\.jsonnet[^]*mesh\/b\.jsonnet/);
      assert.equal(output.match(/Export its manifests/g).length, 1);
    }
  }
});

Deno.test("files that nothing deploys are no difference; a manifest is named, and a README is counted", () => {
  const files = [
    { status: "compared", path: "web/a.yaml", applications: ["web"] },
    { status: "not deployed", path: "old/a.yaml", content: "manifest" },
    { status: "not deployed", path: "README.md", content: "other" },
  ];
  const review = { ...reviewOf(), files };
  assert.ok(!hasDifferences(review));
  assert.equal(
    formatted(review),
    "Not deployed:\n   old/a.yaml\n\nChanged files: 1 compared, 2 not deployed.\nNo differences.\n",
  );
  assert.deepEqual(rowsOf(formatted(review, "markdown")), ["| Not deployed | `old/a.yaml` |  |"]);
  assert.deepEqual(JSON.parse(formatted(review, "json")).files, files);
});

Deno.test("a comment names the environments that a change reaches, and links to the page", () => {
  const reports = [report([edit("web")], "eu"), report([], "us"), report([edit("web")], "asia")];
  const comment = formatted({ reports }, "markdown", { pageUrl: new URL("https://ci.example.com/a b>(c)") });
  assert.equal(
    comment.split("\n")[2],
    "[Open the whole report](<https://ci.example.com/a%20b%3E(c)>). Reaches 2 of 3 environments: `eu`, `asia`.",
  );
});

const claim = object("PersistentVolumeClaim", "data");
const pod = (image) => workload("db", { containers: [{ name: "db", image }] });
const EFFECTS = { PersistentVolumeClaim: { effect: "delete" }, Deployment: { effect: "update", restarts: true } };
const finding = (severity, rule, message, fields) => ({ severity, rule, message, application: "db", ...fields });
const plan = () => ({
  ...reviewOf(
    section("db", [claim, pod("db:1")], [pod("db:2")], { decorate: ({ identity }) => EFFECTS[identity.kind] }),
  ),
  plan: {
    verdict: "blocked",
    blockers: [finding("error", "data-loss", "its data is lost", { hint: "Allow it.", object: identityOf(claim) })],
    remarks: [finding("notice", "major-version", "db goes from 1 to 2", { file: "db.yaml", line: 3 })],
    baseErrors: [finding("error", "render", "an old fault")],
    waived: 0,
  },
  tools: [{ name: "helm", version: "4.2.0", baseVersion: "3.19.0" }],
});

Deno.test("a plan opens with its verdict, then what blocks, what is destroyed and what restarts", () => {
  assert.deepEqual((formatted(plan(), "text", { summary: true })).split("\n\n"), [
    "The plan is blocked.",
    "Blocks:\n   error: its data is lost\n     Allow it.\n     Rule data-loss, in db.",
    "Deleted:\n   db: PersistentVolumeClaim shop/data",
    "Restarts:\n   db: Deployment shop/db",
    "Remarks:\n   db.yaml:3: notice: db goes from 1 to 2\n     Rule major-version, in db.",
    "== db (changed)\n~ Deployment shop/db (updated; restarts)\n- PersistentVolumeClaim shop/data (deleted)",
    "Not blocking: 1 error that the base has too.\nRendered with helm 4.2.0 (the base with 3.19.0).\n" +
    "0 to add, 1 to change, 1 to remove.\n",
  ]);
  const comment = formatted(plan(), "markdown");
  assert.match(comment, /^\*\*The plan is blocked\. 0 to add/);
  const labels = rowsOf(comment).map((row) => row.split(" | ")[0].slice(2));
  assert.deepEqual(labels, ["**Blocks**", "**Deleted**", "Restarts", "Remarks", "Image"]);
  const { verdict, baseErrors, newImages, clusters } = JSON.parse(formatted(plan(), "json"));
  assert.deepEqual([verdict, baseErrors.length, newImages], ["blocked", 1, ["db:2"]]);
  assert.deepEqual(clusters[0].sections[0].changes.map(({ effect, restarts }) => [effect, restarts]), [
    ["update", true],
    ["delete", undefined],
  ]);
});

Deno.test("a filter of kinds counts what it leaves out, and hides neither what blocks nor a new image", () => {
  const review = withKinds(plan(), { keep: true, kinds: ["Service"] });
  const text = formatted(review);
  assert.match(text, /its data is lost[^]*- PersistentVolumeClaim shop\/data[^]*Left out by kind: 1 Deployment\./);
  assert.doesNotMatch(text, /~ Deployment/);
  assert.deepEqual(JSON.parse(formatted(review, "json")).newImages, ["db:2"]);
});

const checked = (findings, fields) => (
  { findings, applications: 98, notRendered: 0, notPreviewed: 0, waived: 0, withoutSchema: {}, ...fields }
);
const unchanged = (text) => text;

Deno.test("two slips in shared templates are two findings, and JSON has every one", () => {
  const findings = Array.from({ length: 98 }, (_, index) => `web-${index}`).flatMap((application) =>
    ["Service", "Deployment"].map((kind, line) => ({
      ...finding("warning", "unknown-field", `${kind} ${application}-main: spec.typo is unknown`),
      application,
      object: identityOf(object(kind, `${application}-main`)),
      file: "shared.yaml",
      line: line + 1,
    }))
  );
  const all = checked(findings, { notRendered: 2, notPreviewed: 1 });
  const lines = formatChecked(all, "text", unchanged).trimEnd().split("\n");
  assert.equal(lines.length, 7);
  assert.equal(lines[0], "shared.yaml:1: warning: Service web-0-main: spec.typo is unknown");
  assert.match(lines[2], /^ {2}Rule unknown-field, in 98 Applications: web-0, .* and 88 more\.$/);
  assert.equal(
    lines[6],
    "Checked 98 Applications: 0 errors, 2 warnings. 2 more did not render. 1 more could not be previewed.",
  );
  assert.equal(formatChecked(all, "github", unchanged).match(/^::warning/gm).length, 2);
  assert.equal(JSON.parse(formatChecked(all, "json", unchanged)).findings.length, 196);
});

Deno.test("an annotation's message has its file and line, for the log", () => {
  const [annotation] = formatChecked(
    checked([finding("error", "render", "50% off", { file: "a,b.yaml", line: 7 })]),
    "github",
    unchanged,
  )
    .split("\n");
  assert.equal(
    annotation,
    "::error file=a%2Cb.yaml,line=7,title=render::a,b.yaml:7: error: 50%25 off%0ARule render, in db.",
  );
});

Deno.test("no text of a user's reaches a runner's log as a command", () => {
  const commands = "##[add-mask]x\n::add-mask::x\n##vso[task.setvariable]x\n";
  const all = checked([finding("error", "render", commands, { file: "##[a]" })], { withoutSchema: { [commands]: 1 } });
  const outputs = [
    formatChecked(all, "text", unchanged),
    formatChecked(all, "github", unchanged).replace(/^::error .*?::/, ""),
    formatted(reviewOf(section("web", [settings("a", `${commands}old`)], [settings("a", `${commands}new`)]))),
  ];
  for (const output of outputs) {
    assert.match(output, /add-mask/);
    assert.doesNotMatch(output, /##(vso)?\[|^\s*::/m);
  }
});

Deno.test("a host that is down is one finding, and a chart that it does not have is one each", () => {
  const failures = (cause) =>
    ["queue", "cache", "mail"].map((chart, index) => ({
      ...finding("error", "render", `cannot pull the chart ${chart}`, { fetch: { host: "charts.example.com", cause } }),
      application: `app-${index}`,
    }));
  assert.match(
    formatChecked(checked(failures("unreachable")), "text", unchanged),
    /app-0, app-1, app-2\.\n.*: 1 error,/,
  );
  assert.match(formatChecked(checked(failures("not-found")), "text", unchanged), /: 3 errors,/);
});

Deno.test("a change that is not previewed has one row, and totals without zeros", () => {
  const unknown = reviewOf(section("mesh", [], [], { status: "changed, not previewed", reason: tanka.reason }));
  assert.match(formatted(unknown, "markdown"), /^\*\*1 change not previewed\.\*\*\n/);
  const files = [{ status: "not compared", path: "mesh/a.jsonnet", readers: [tanka] }];
  for (const review of [unknown, { ...unknown, files }]) assert.equal(rowsOf(formatted(review, "markdown")).length, 1);
});

Deno.test("many restarts are one row, and a fold names them all", () => {
  const restarting = (name) =>
    section(name, ...[1, 2].map((tag) => [workload(name, { tag })]), { decorate: () => ({ restarts: true }) });
  const comment = formatted(reviewOf(...[..."abcdefg"].map(restarting)), "markdown");
  assert.match(
    rowsOf(comment)[0],
    /^\| Restarts \| `Deployment shop\/a`, .* and 4 more \| `a`, `b`, `c` and 4 more \|$/,
  );
  assert.match(comment, /<summary>Restarts<\/summary>[^<]*g: Deployment shop\/g\n/);
});

Deno.test("a blocked plan in which nothing was compared does not say that there are no differences", () => {
  for (const format of ["text", "markdown"]) {
    assert.doesNotMatch(formatted({ ...plan(), reports: [report([], "eu")] }, format), /No differences/);
  }
});

Deno.test("a comment leaves out the folder that all environments are in, and JSON does not", () => {
  const reports = ["fleet/envs/eu", "fleet/envs/us/east", "fleet/envs-old"].map((title) =>
    report([edit("web")], title)
  );
  assert.match(formatted({ reports }, "markdown"), /environments: `envs\/eu`, `envs\/us\/east`, `envs-old`\./);
  assert.equal(JSON.parse(formatted({ reports }, "json")).clusters[0].cluster, "fleet/envs/eu");
});
