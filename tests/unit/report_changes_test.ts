import assert from "node:assert/strict";
import { imagesOf } from "../../lib/report/images.ts";
import { formatted, object, reviewOf, section, workload } from "../support/reviews.ts";

/** The lines of the text between the Application's title and the totals. */
const linesOf = (...sections) => (formatted(reviewOf(...sections))).split("\n").slice(1, -3);
const shown = (base, head) => linesOf(section("web", [base].flat(), [head].flat()));
const changedLines = (lines) => lines.filter((line) => /^ {4}[-+]/.test(line)).map((line) => line.slice(4));
const settings = (name, data) => object("ConfigMap", name, { data });
const container = (fields) => workload("web", { containers: [{ name: "app", ...fields }] });
const named = (...names) => names.map((name) => ({ name }));

Deno.test("a text is compared line by line whatever its lines end in, and an unseen end is marked", () => {
  const file = (end, ...lines) => settings("conf", { "a.conf": lines.map((line) => line + end).join("") });
  for (const end of [" \n", "\r\n", "\t\n"]) {
    const lines = changedLines(shown(file(end, "a", "b", "c"), file(end, "a", "B", "c")));
    assert.deepEqual(lines.map((line) => line.replace(/[·→]$/, "")), ["-    b", "+    B"]);
  }
  assert.deepEqual(changedLines(shown(file("\n", "a", "b"), file("\n", "a ", "b\r"))), [
    "-    a",
    "-    b",
    "+    a·",
    "+    b␍",
  ]);
  assert.deepEqual(changedLines(shown(file("\r\n", "a", "b"), file("\n", "a", "b"))), [
    "-  a.conf: | # CRLF line ends",
    "+  a.conf: |",
  ]);
});

Deno.test("JSON on one line is compared by its structure, to the last digit", () => {
  const json = (text) => settings("board", { "a.json": text });
  const base = json('{"b":{"id":12345678901234567890,"on":true},"a":[1]}');
  assert.deepEqual(changedLines(shown(base, json('{"a":[1],"b":{"id":12345678901234567891,"on":true}}'))), [
    '-        "id": 12345678901234567890,',
    '+        "id": 12345678901234567891,',
  ]);
  assert.deepEqual(shown(json('{"b":1,"a":2}'), json('{"a": 2, "b": 1}')), [
    "~ ConfigMap shop/board",
    "    The same JSON, written another way: data.a.json",
  ]);
});

Deno.test("what means the same to Kubernetes takes one line, but not in a custom resource", () => {
  const limited = (cpu) => container({ resources: { limits: { cpu } } });
  assert.deepEqual(shown(limited("1000m"), limited("1")), [
    "~ Deployment shop/web (means the same)",
    '    The same to Kubernetes: spec.template.spec.containers[app].resources.limits.cpu: "1000m" → "1"',
  ]);
  const service = (...ports) => object("Service", "web", { spec: { ports: ports.map((port) => ({ port })) } });
  assert.deepEqual(shown(service(80, 443), service(443, 80)), [
    "~ Service shop/web (means the same)",
    "    The same to Kubernetes: spec.ports in another order",
  ]);
  const custom = (it) => ({ ...it, apiVersion: "example.com/v1" });
  assert.equal(changedLines(shown(custom(limited("1000m")), custom(limited("1")))).length, 2);
  assert.match((shown(custom(service(80, 443)), custom(service(443, 80))))[1], /New order: spec\.ports/);
  const variable = (value) => container({ env: [{ name: "CPU", value }] });
  assert.equal(changedLines(shown(variable("1000m"), variable("1"))).length, 2);
});

Deno.test("an order that matters is shown, beside what changes in the items", () => {
  const pod = (...initContainers) => workload("web", { initContainers });
  const lines = shown(pod(...named("a", "b", "c")), pod(...named("a", "c"), { name: "b", image: "b:2" }));
  assert.equal(lines.at(-1), "    New order: spec.template.spec.initContainers: b, c → c, b");
  assert.deepEqual(changedLines(lines).filter((line) => line.includes("name: c")), []);
  assert.match(changedLines(lines).join(), /\+ +- image: b:2/);
});

Deno.test("a path names an item by its key, in the table and over a hunk", () => {
  const env = (value, ...first) => container({ env: [...named(...first, "A", "B", "C"), { name: "D", value }] });
  const comment = formatted(reviewOf(section("web", [env("1")], [env("2", "NEW")])), "markdown");
  assert.match(comment, /`containers\[app\]\.env\[NEW\]`, `[^`]*\.env\[D\]\.value`/);
  assert.match((shown(env("1"), env("2")))[1], /@@ spec\.template\.spec\.containers\[app\]\.env\[D\]$/);
});

Deno.test("a Secret with a new hash shows which key changed, and no value", () => {
  const secret = (name, password) => object("Secret", name, { stringData: { user: "walrus", password } });
  const review = reviewOf(section("web", [secret("db-2456789bcd", "old-pw")], [secret("db-fghkmt2456", "new-pw")]));
  const lines = (formatted(review)).split("\n");
  assert.equal(lines[1], "~ Secret shop/db-fghkmt2456 (takes the place of db-2456789bcd, which is removed)");
  assert.deepEqual(changedLines(lines), ['-  password: "*** (before)"', '+  password: "*** (after)"']);
  const digests = review.reports[0].sections[0].changes.flatMap(({ masked }) => masked.map(({ digest }) => digest));
  assert.equal(digests.length, 4);
  for (const format of ["text", "markdown", "json", "html"]) {
    assert.doesNotMatch(formatted(review, format), new RegExp(["walrus", "-pw", ...digests].join("|")));
  }
});

Deno.test("a slip in a Secret shows none of its values", () => {
  const values = { password: "walrus" };
  const slips = [
    object("Secret", "db", { stringdata: values }),
    object("Secret", "db", { spec: { data: values } }),
    object("Secret", "db", values),
    object("Secret", "db", { metadata: { stringData: values } }),
    object("secret", "db", { data: values }),
    object("Secret", "db", { data: values }, "core/v1"),
  ];
  for (const slip of slips) {
    const text = (shown([], slip)).join("\n");
    assert.match(text, /\*\*\*/);
    assert.doesNotMatch(text, /walrus/);
  }
});

Deno.test("a renamed object is one change, and the old one is still removed", () => {
  const claim = (name, storage) =>
    object("PersistentVolumeClaim", name, {
      spec: { accessModes: ["ReadWriteOnce"], storageClassName: "fast", resources: { requests: { storage } } },
    });
  const review = reviewOf(section("db", [claim("data", "1Gi")], [claim("store", "2Gi")]));
  const lines = (formatted(review)).split("\n");
  assert.equal(lines[1], "~ PersistentVolumeClaim shop/store (renamed from data, which is removed)");
  assert.deepEqual(changedLines(lines), ['-      storage: "1Gi"', '+      storage: "2Gi"']);
  assert.equal(lines.at(-2), "1 to add, 0 to change, 1 to remove.");
  assert.match(
    formatted(review, "markdown"),
    /\*\*Renamed\*\* \| `PersistentVolumeClaim shop\/data → store`; the old/,
  );
  const [added, removed] = JSON.parse(formatted(review, "json")).clusters[0].sections[0].changes;
  assert.deepEqual([added.action, added.former.relation, added.former.name], ["add", "renamed", "data"]);
  assert.deepEqual([removed.action, removed.name], ["remove", "data"]);
});

Deno.test("objects that only share a kind, or that could pair in two ways, stay apart", () => {
  const signs = (lines) => lines.filter((line) => /^[-+~]/.test(line)).map((line) => line[0]).join("");
  assert.equal(signs(shown(settings("a", { x: "1" }), settings("b", { y: "2" }))), "+-");
  const same = (name) => settings(name, { x: "1" });
  assert.equal(signs(shown(same("one"), [same("two"), same("three")])), "++-");
  assert.equal(signs(linesOf(section("a", [same("one")], []), section("b", [], [same("two")]))), "-+");
});

Deno.test("objects that move to another Application take one line, unless they change too", () => {
  const moved = [object("Service", "api"), object("ServiceAccount", "api")];
  const review = reviewOf(
    section("web", [...moved, settings("api", { k: "old" })], []),
    section("api", [], [...moved, settings("api", { k: "new" })]),
  );
  const lines = (formatted(review)).split("\n");
  assert.deepEqual(lines.slice(0, 3), [
    "== api (changed)",
    "~ Service shop/api (moves from web, where it is removed; and 1 more; nothing else changes)",
    "~ ConfigMap shop/api (moves from web, where it is removed)",
  ]);
  assert.deepEqual(changedLines(lines), ["-  k: old", "+  k: new"]);
  assert.match(
    formatted(review, "markdown"),
    /\*\*Moved\*\* \| `Service shop\/api`, `ServiceAccount shop\/api`, /,
  );
});

Deno.test("images are found in pods and in what operators start, and not in settings", () => {
  const pod = {
    initContainers: [{ name: "a", image: "busybox" }],
    containers: [{
      name: "b",
      image: "r.example.com:5000/b:1",
      env: [{ name: "RELATED_IMAGE_C", value: "c@sha256:ab" }],
    }],
    volumes: [{ name: "v", image: { reference: "models/d:2" } }],
  };
  assert.deepEqual(imagesOf(workload("web", pod, { annotations: { image: "no" } })), [
    "busybox",
    "r.example.com:5000/b:1",
    "c@sha256:ab",
    "models/d:2",
  ]);
  const spec = {
    imageName: "pg:17",
    agent: { image: { repository: "agent", tag: 3 } },
    logo: { image: "https://x/y" },
  };
  assert.deepEqual(imagesOf(object("Cluster", "db", { spec }, "example.com/v1")), ["pg:17", "agent:3"]);
  assert.deepEqual(imagesOf(settings("conf", { image: "logo.png" })), []);
});

Deno.test("of several renamed objects, each is paired with the one that is most like it", () => {
  const job = (name, task) =>
    settings(name, { a: "1", b: "2", c: "3", d: "4", task, log: `${name}.log`.toUpperCase() });
  const lines = shown([job("july", "x"), job("august", "y")], [job("this-month", "y"), job("last-month", "x")]);
  assert.deepEqual(lines.filter((line) => /^[-+~]/.test(line)), [
    "~ ConfigMap shop/this-month (renamed from august, which is removed)",
    "~ ConfigMap shop/last-month (renamed from july, which is removed)",
  ]);
});

Deno.test("a comment shows of a long line its key and what differs, and the text shows it all", () => {
  const options = (word) => settings("conf", { options: `${"x".repeat(300)}${word}${"y".repeat(300)}` });
  const review = reviewOf(section("web", [options("-old-")], [options("-new-")]));
  assert.match(
    formatted(review, "markdown"),
    /^- {2}options: x+ … x{29}-old-y+…\n\+ {2}options: x+ … x{29}-new-y+…\n/m,
  );
  assert.match(formatted(review), /x{300}-new-y{300}/);
});

Deno.test("the table has one row for changes that read the same, and none for what an image's row says", () => {
  const sections = [..."abc"].flatMap((name) => [
    section(name, [settings("conf", { k: "old" })], [settings("conf", { k: name.repeat(2) })]),
    section(`${name}-pod`, ...["1", "2"].map((digit) => [container({ image: `web@sha256:${digit.repeat(64)}` })])),
  ]);
  assert.deepEqual(formatted(reviewOf(...sections), "markdown").split("\n").filter((line) => /^\| \w/.test(line)), [
    "| Image | `web@sha256:111111111111…` → `web@sha256:222222222222…` | `a-pod`, `b-pod`, `c-pod` |",
    "| Changed | `ConfigMap`: `data.k` | `a`, `b`, `c` |",
  ]);
});
