import assert from "node:assert/strict";
import { app, application, fleet, pluginSource, ROOT } from "../../support/fleet.ts";
import { succeeded, tempDir } from "../../support/nyl.ts";
import { configMap, release, REPO_URL } from "../../support/repo.ts";
import { scenario } from "../../support/scenario.ts";
import { needs } from "../../support/tools.ts";

const text = async (it, ...args) => succeeded(await it.run("diff", "--base", "HEAD", ...args));
const markdown = (it, ...args) => text(it, "-o", "markdown", ...args);
const rowsOf = (comment) => comment.split("\n").filter((line) => line.startsWith("| ")).slice(1);

const deployment = (name, { labels = {}, annotations = {}, image = `${name}:1`, replicas = 1, env = [] } = {}) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name, labels: { app: name, ...labels } },
  spec: { replicas, template: { metadata: { annotations }, spec: { containers: [{ name, image, env }] } } },
});

const service = (name, labels = {}) => ({ apiVersion: "v1", kind: "Service", metadata: { name, labels } });

/** A release for each name, with the objects that `objectsOf` gives. */
const releases = (names, objectsOf) =>
  Object.fromEntries(names.map((name, index) => [`apps/${name}.yaml`, [release(name), ...objectsOf(name, index)]]));

const numbered = (count) => Array.from({ length: count }, (_, index) => `web-${index}`);

Deno.test("one change in 500 Applications is shown once, and the comment's open part is one row", async () => {
  const state = (labels, salt) =>
    releases(numbered(500), (name, index) => [
      deployment(name, { labels, annotations: { "checksum/config": `${salt}${index}`.padEnd(64, "f") } }),
      service(name, { app: name, ...labels }),
    ]);
  const it = fleet(state({}, "a")).write(state({ team: "shop" }, "b"));
  const comment = await markdown(it);
  assert.match(comment, /^\*\*0 to add, 1000 to change, 0 to remove\.\*\*\n/);
  assert.equal(rowsOf(comment).length, 1);
  assert.match(rowsOf(comment)[0], /`Deployment`, `Service`: `metadata\.labels\.team`.*`web-0`.* and 497 more \|$/);
  assert.doesNotMatch(comment, /Cut to fit/);
  for (const output of [comment, await text(it)]) {
    assert.equal(output.match(/\+ +team: shop/g).length, 2);
    assert.match(output, /Also Service apps\/<application>\n/);
    assert.equal(new Set(output.match(/web-\d+/g)).size, 500);
  }
});

Deno.test("changes are one only if their fields and values are, apart from each Application's own name", async () => {
  const own = (name) => [{ name: `OWN_${name.toUpperCase()}`, value: "1" }];
  const it = fleet(releases([..."abcd"], (name) => [deployment(name, { env: own(name) })]));
  const added = { a: "a.example.com", b: "b.example.com", c: "a.example.org" };
  it.write(
    releases([..."abc"], (name) => [deployment(name, { env: [...own(name), { name: "HOST", value: added[name] }] })]),
  );
  assert.equal(
    await text(it, "--summary"),
    "== a, b (changed)\n~ Deployment apps/a (and 1 more alike but for their names)\n    Also Deployment apps/b\n\n" +
      "== c (changed)\n~ Deployment apps/c\n\nChanged files: 3 compared.\n0 to add, 3 to change, 0 to remove.\n",
  );

  const flags = (value) => releases([..."ab"], (name) => [deployment(name, { env: [{ ...own(name)[0], value }] })]);
  assert.match(await text(fleet(flags("off")).write(flags("on")), "--summary"), /^== a \(changed\)\n.*\n\n== b /);
});

Deno.test("a change that is the same on several clusters is shown once, with the clusters' names", async () => {
  const { files, change, expected } = scenario(import.meta, "same_on_several_clusters");
  const clusters = ["eu.env", "us.env", "asia.env"].flatMap((file) => ["--env-file", file]);
  assert.equal(await text(fleet(files).write(change), "--summary", ...clusters), expected);
});

Deno.test("the table starts with removals and images", async () => {
  const it = fleet({
    ...releases(["a"], (name) => [configMap(name, "k: old")]),
    ...releases(["b", "c"], (name) => [deployment(name, { image: "nginx:1" })]),
    ...releases(["d"], (name) => [configMap(name), service(name)]),
    "apps/e.yaml": app("e"),
  }).write({
    ...releases(["a"], (name) => [configMap(name, "k: new")]),
    ...releases(["b", "c"], (name) => [deployment(name, { image: "nginx:2" })]),
    "apps/d.yaml": app("d"),
    "apps/e.yaml": null,
  });
  const rows = rowsOf(await markdown(it));
  assert.match(rows[0], /^\| \*\*Removed\*\* \| `Its workloads .*` \| `e` \|$/);
  assert.deepEqual(rows.slice(1, 5), [
    "| **Removed** | `Application argocd/e` | `root` |",
    "| **Removed** | `Service apps/d` | `d` |",
    "| Image | `nginx:1` → `nginx:2` | `b`, `c` |",
    "| Changed | `ConfigMap`: `data.k` | `a` |",
  ]);
});

Deno.test("a change of only version labels and checksums is one line, and any other field undoes that", async () => {
  const state = (version, replicas) => {
    const labels = { "helm.sh/chart": `web-${version}` };
    const annotations = { "checksum/config": version.repeat(64) };
    return releases(["a"], () => [
      ...["x", "y", "z"].map((name) => service(name, labels)),
      deployment("quiet", { annotations }),
      deployment("scaled", { labels, replicas }),
    ]);
  };
  const output = await text(fleet(state("1", 1)).write(state("2", 2)));
  assert.deepEqual(output.split("\n").slice(0, 5), [
    "== a (changed)",
    "~ Service apps/x (and 2 more; only version labels, web-1 → web-2)",
    "~ Deployment apps/quiet (only checksums, in the pod template too)",
    "~ Deployment apps/scaled",
    "    @@ -6,7 +6,7 @@",
  ]);
});

Deno.test("fields under ignoreDifferences are set apart, and still count", async () => {
  const root = application("shop", pluginSource("shop/r.yaml"));
  root.spec.ignoreDifferences = [
    { group: "apps", kind: "Deployment", jsonPointers: ["/spec/replicas"] },
    { kind: "Secret", jsonPointers: ["/data"] },
  ];
  const state = (replicas, password) => ({
    "shop/r.yaml": [
      release("shop"),
      deployment("both", { replicas, image: `web:${replicas}` }),
      deployment("scaled", { replicas }),
      { apiVersion: "v1", kind: "Secret", metadata: { name: "db" }, stringData: { password } },
    ],
  });
  const it = fleet({ [ROOT]: root, ...state(1, "first-pw") }).write(state(2, "second-pw"));
  const output = await text(it);
  assert.match(
    output,
    /~ Deployment argocd\/both\n( {4}[@ ].*\n)+ {4}-.*web:1\n {4}\+.*web:2\n( {5}.*\n)+ {4}Under ignoreDifferences: spec\.replicas: 1 → 2\n/,
  );
  assert.match(output, /~ Deployment argocd\/scaled \(only under ignoreDifferences\)\n {4}Under /);
  assert.doesNotMatch(output, /[-+] +replicas|-pw/);
  const [both] = (await it.diff()).sections[0].changes;
  assert.deepEqual(both.ignoredFields, ["spec.replicas"]);
  assert.match(both.diff, /\+ +replicas: 2/);
});

Deno.test("a comment fits any limit, says what it cut, and gives up its table last", async () => {
  const state = (word) =>
    releases(numbered(40), (name, index) => [
      deployment(name, { image: `${word}:${index}` }),
      configMap(name, ...Array.from({ length: index === 0 ? 3000 : 3 }, (_, line) => `k${index}-${line}: ${word}€`)),
    ]);
  const it = fleet(state("old")).write(state("new"));
  const comments = {};
  for (const limit of [10_000_000, 65_000, 14_000, 6000, 500]) {
    comments[limit] = await markdown(it, ...limit === 65_000 ? [] : ["--max-bytes", `${limit}`]);
    assert.ok(new TextEncoder().encode(comments[limit]).length <= limit, `${limit}`);
    assert.equal(comments[limit].match(/<details>/g)?.length, comments[limit].match(/<\/details>/g)?.length);
  }
  assert.doesNotMatch(comments[10_000_000], /Cut to fit/);
  assert.match(comments[65_000], /Cut to fit:\*\* \d+ lines within the details\./);
  assert.match(comments[65_000], /\+ +k39-2: "new€"/);
  assert.match(comments[6000], /Cut to fit:\*\* the last \d+ blocks of details/);
  for (const limit of [65_000, 14_000, 6000]) assert.deepEqual(rowsOf(comments[limit]), rowsOf(comments[10_000_000]));
  assert.match(
    comments[500],
    /^\*\*0 to add, 80 to change[^]*\| Image \|[^]*the last \d+ rows of the table, and all details/,
  );

  for (const args of [["-o", "markdown", "--max-bytes", "1k"], ["--max-bytes", "1000"]]) {
    const { code, stderr } = await it.run("diff", "--base", "HEAD", ...args);
    assert.equal(code, 2);
    assert.match(stderr, /--max-bytes needs/);
  }
});

Deno.test("a bar or a tag in a name breaks neither the table nor a fold", async () => {
  const root = application("a</summary>|@team", pluginSource("a/r.yaml"));
  const it = fleet({ [ROOT]: root, "a/r.yaml": app("a", '"x|y": old') }).write({ "a/r.yaml": app("a", '"x|y": new') });
  const comment = await markdown(it);
  const name = "<code>a&#60;/summary&#62;&#124;&#64;team</code>";
  assert.deepEqual(rowsOf(comment), [`| Changed | \`ConfigMap\`: <code>data.x&#124;y</code> | ${name} |`]);
  assert.ok(comment.includes(`<details><summary>${name} (changed)</summary>`));
});

Deno.test("one edited line of 200 under configMapGenerator is that line", needs("kustomize"), async () => {
  const file = (word) =>
    Array.from({ length: 200 }, (_, line) => `key${line} = ${line === 99 ? word : "on"} \n`).join("");
  const web = deployment("web");
  web.spec.template.spec.volumes = [{ name: "conf", configMap: { name: "conf" } }];
  const it = fleet({
    [ROOT]: application("web", { repoURL: REPO_URL, path: "web" }),
    "web/kustomization.yaml": { resources: ["web.yaml"], configMapGenerator: [{ name: "conf", files: ["web.conf"] }] },
    "web/web.yaml": web,
    "web/web.conf": file("on"),
  }).write({ "web/web.conf": file("off") });
  const comment = await markdown(it);
  assert.deepEqual(rowsOf(comment), ["| Changed | `ConfigMap`: `data.web.conf` | `web` |"]);
  const details = /<details>[^]*<\/details>/.exec(comment)[0];
  assert.ok(details.split("\n").length < 25, details);
  assert.match(details, /^~ ConfigMap argocd\/conf-\w{10} \(takes the place of conf-\w{10}, which is removed\)$/m);
  assert.deepEqual(details.match(/^[-+].*/gm), ["-    key99 = on·", "+    key99 = off·"]);
  assert.match(details, /^~ Deployment argocd\/web \(only references to the new conf, in the pod template too\)$/m);
  assert.deepEqual((await it.diff()).sections[0].changes.map(({ action }) => action), ["add", "change", "remove"]);
});

Deno.test("one comparison is saved in several formats, and the comment links to the page", async () => {
  const it = fleet({ "apps/a.yaml": app("a", "k: old") }).write({ "apps/a.yaml": app("a", "k: new") });
  const out = tempDir();
  const saves = ["md", "html", "JSON"].flatMap((extension) => ["--save", `${out}/report.${extension}`]);
  const link = ["--page-url", "https://ci.example.com/report.html"];
  assert.equal(await text(it, ...saves, ...link), await text(it));
  const saved = (extension) => Deno.readTextFileSync(`${out}/report.${extension}`);
  assert.equal(saved("md"), await markdown(it, ...link));
  assert.match(saved("md"), /\[Open the whole report\]\(<https:\/\/ci\.example\.com\/report\.html>\)/);
  assert.equal(saved("html"), await text(it, "-o", "html"));
  assert.match(saved("html"), /^<!doctype html>[^]*k: ","new"/);
  assert.equal(JSON.parse(saved("JSON")).differences, true);

  const refusals = [
    [2, /--save takes a file that ends in/, "--save", "report.txt"],
    [2, /--page-url needs --output markdown/, ...link],
    [2, /--page-url takes an address/, "-o", "markdown", "--page-url", "javascript:alert(1)"],
    [1, /report\.md: cannot save the report/, "--save", `${out}/missing/report.md`],
  ];
  for (const [status, message, ...args] of refusals) {
    const { code, stdout, stderr } = await it.run("diff", "--base", "HEAD", ...args);
    assert.deepEqual([code, stdout], [status, ""]);
    assert.match(stderr, message);
  }
});

Deno.test("the filters of kinds work with --base, and the report counts what they leave out", async () => {
  const state = (replicas) => releases(["a"], () => [deployment("a", { replicas }), configMap("a", `k: v${replicas}`)]);
  const it = fleet(state(1)).write(state(2));
  for (const flags of [["--only-kind", "apps/v1/Deployment"], ["--exclude-kind", "configmap"]]) {
    const output = await text(it, "--summary", ...flags);
    assert.match(output, /^== a \(changed\)\n~ Deployment apps\/a\n\nLeft out by kind: 1 ConfigMap\.\n/);
  }
  assert.match(
    await text(it, "--exit-code", "--only-kind", "Service"),
    /^Left out by kind: 1 ConfigMap, 1 Deployment\.\n(.*\n)*No differences in the kinds that are shown\.\n$/,
  );
});

Deno.test("list --images prints each image of every profile once, and fails if some may be missing", async () => {
  const test = deployment("test", { image: "never:1" });
  test.metadata.annotations = { "helm.sh/hook": "test" };
  const it = fleet({
    "nyl.toml": '[profile.default.values]\ntag = "one"\n[profile.next.values]\ntag = "two"\n',
    "apps/a.yaml": [release("a"), deployment("a", { image: "web:{{ values.tag }}" }), test],
    ...releases(["b", "c"], (name) => [deployment(name, { image: "db:1" })]),
  });
  assert.equal(succeeded(await it.run("list", "--images")), "db:1\nweb:one\nweb:two\n");
  assert.deepEqual(await it.run("list", "--images", "-o", "json", "--app", "b").then(succeeded).then(JSON.parse), [
    "db:1",
  ]);

  const other = application("mesh", { repoURL: REPO_URL, path: "apps", plugin: { name: "tanka" } });
  it.write({ [ROOT]: [other, application("b", pluginSource("apps/b.yaml"))] });
  const { code, stdout, stderr } = await it.run("list", "--images");
  assert.deepEqual([code, stdout], [1, "db:1\n"]);
  assert.match(stderr, /^nyl: images are missing: mesh: not previewed: .*tanka.*\n$/);
});

Deno.test("two slips in a chart that 12 Applications share are two findings", needs("helm"), async () => {
  const slipped = (kind, fields) => ({
    apiVersion: "v1",
    kind,
    metadata: { name: "{{ .Release.Name }}-main" },
    ...fields,
  });
  const it = fleet({
    [ROOT]: numbered(12).map((name) => application(name, { repoURL: REPO_URL, path: "chart" })),
    "chart/Chart.yaml": { apiVersion: "v2", name: "chart", version: "1.0.0" },
    "chart/templates/account.yaml": slipped("ServiceAccount", { automount: false }),
    "chart/templates/settings.yaml": slipped("ConfigMap", { date: {} }),
  });
  const { stdout } = await it.run("check");
  assert.equal(stdout.match(/^ {2}Rule unknown-field, in 12 Applications: web-0, /gm).length, 2, stdout);
  assert.match(stdout, /: 0 errors, 2 warnings\.\n$/);
  assert.equal((await it.check()).findings.length, 24);
});

Deno.test("charts that one host cannot serve are one row, with the host and the cause", needs("helm"), async () => {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const host = `127.0.0.1:${listener.addr.port}`;
  listener.close();
  const charts = (targetRevision) => ({
    [ROOT]: ["queue", "cache", "mail"].map((chart) =>
      application(chart, { repoURL: `http://${host}`, chart, targetRevision })
    ),
  });
  const rows = rowsOf(await markdown(fleet(charts("1.0.0")).write(charts("2.0.0")), "--remote-sources"));
  assert.deepEqual(rows.filter((row) => row.includes(host)), [
    `| **Changed, not previewed** | \`${host} cannot be reached\` | \`queue\`, \`cache\`, \`mail\` |`,
  ]);
});
