import assert from "node:assert/strict";
import { chart, helmChart, reporting, sopsKey } from "../../support/charts.ts";
import { app, fleet, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, folder, link, names, release, repo, yaml } from "../../support/repo.ts";
import { scenario } from "../../support/scenario.ts";
import { annotationOf, application, generate } from "../../support/sidecar.ts";
import { needs } from "../../support/tools.ts";

const WEB = "apps/web/release.yaml";
const AWKWARD = 'a: "b" #c\n- {{ d }}';
const PROJECT = { "nyl.toml": `[profile.default.values]\nawkward = ${JSON.stringify(AWKWARD)}\n[profile.prod]\n` };

/** The data of a ConfigMap in the release `web`. */
async function dataWith(files, lines, options) {
  const it = repo({ ...PROJECT, ...files, [WEB]: app("web", ...lines) });
  return (await it.render(WEB, options))[0].data;
}

/** The first two lines that are said about each of some one-line files of a release; all in one run. */
async function faultsWith(files, texts) {
  const cases = Object.fromEntries(texts.map((text, index) => [`apps/web/cases/${10 + index}.yaml`, text]));
  const it = repo({ ...files, ...cases, [WEB]: release("web", { include: ["cases"] }) });
  return failed(await it.nyl(["render", WEB])).trim().split(/\n(?=\S)/)
    .map((fault) =>
      fault.replace(/^apps\/web\/cases\/\d+\.yaml:/, "").replace(/\n {2}If the braces.*/, "").replace("\n ", "")
    );
}

Deno.test("values keep their text through macros and included files", async () => {
  const { files, expected } = scenario(import.meta, "values_through_macros");
  assert.deepEqual((await repo(files).render(WEB))[0].data, expected);
});

Deno.test("an included file sees its user's names, changes none, and keeps other programs' braces", async () => {
  const { files, expected } = scenario(import.meta, "included_names");
  const objects = await repo(files).render(WEB, { env: { NYL_COUNT: "3" } });
  assert.deepEqual(objects.map(({ data }) => data), expected);
  const included = { "apps/web/set.j2": "{% set size = 2 %}", "apps/web/turn.j2": "{{ loop.index }}{{ it }}" };
  const lines = [
    '{% set size = 1 %}{% include "set.j2" %}size: is {{ size }}',
    'turns: {% for it in ["a", "b"] %}{% include "turn.j2" %}{% endfor %}',
  ];
  assert.deepEqual(await dataWith(included, lines), { size: "is 1", turns: "1a2b" });
});

Deno.test("read_file gives text, read_yaml gives data, and a missing file is undefined", async () => {
  const script = "#!/bin/sh\n  echo '{{ values.awkward }}' {% raw %}\n";
  const files = {
    "apps/web/run.sh": `\ufeff${script.replaceAll("\n", "\r\n")}`,
    "apps/web/data.yaml":
      "\ufeff---\r\ntags: [1.20, 0123456, 12e3, 1.5, 9007199254740993, v1]\r\non_: yes\r\nnothing:\r\n",
    "apps/web/empty.yaml": "# Nothing yet\n",
    "shared/tag.j2": '{% macro tag() %}{{ read_yaml("data.yaml").tags[0] }}{% endmacro %}',
  };
  const data = await dataWith(files, [
    'script: "{{ read_file("run.sh") }}"',
    "data: '{{ read_yaml(\"data.yaml\") | tojson }}'",
    '{% from "/shared/tag.j2" import tag %}tag: {{ tag() }}',
    'absent: {{ read_file("no") | default("a") }}{{ read_yaml("no/no").x.y | default("b") }}{{ read_yaml("no") is defined }}',
    'empty: {{ read_yaml("empty.yaml").tag | default("latest") }}',
  ]);
  assert.deepEqual(data, {
    script,
    data: '{"nothing":null,"on_":true,"tags":["1.20","0123456","12e3",1.5,9007199254740993,"v1"]}',
    tag: "1.20",
    absent: "abfalse",
    empty: "latest",
  });
});

Deno.test("a fault names the file and line that it is in", async () => {
  const files = {
    "shared/macros.j2":
      "{% macro labels() %}\n{{ 1 + [] }}{% endmacro %}\n{% macro host() %}\n{{ hots }}{% endmacro %}",
    "shared/top.j2": "\n\n{% set a = 1 | uper %}",
    "shared/open.j2": "{% if true %}",
    "shared/bad.yaml": "a: 1\nb: c: {{ profile }}\n",
    "shared/again.j2": '{% include "/shared/again.j2" %}',
    "shared/release.yaml": release("shared"),
    "apps/web/image.yaml": "tag: a\n",
    "apps/web/broken.yaml": "a: 1\n b: 2\n",
    "apps/web/two.yaml": "a: 1\n---\nb: 2\n",
  };
  const cases = [
    ['{% import "/shared/macros.j2" as m %}{{ m.labels() }}', /^shared\/macros.j2:2: invalid operation/],
    [
      '{% import "/shared/macros.j2" as m %}{{ m.host() }}',
      /^shared\/macros.j2:4: hots is undefined Did you mean "host"/,
    ],
    ['{% import "/shared/top.j2" as m %}', /^shared\/top.j2:3: unknown filter.* Did you mean "upper"/],
    ['{% include "/shared/open.j2" %}', /^shared\/open.j2:1: syntax error: a block is not closed/],
    ['\n\n\n{% include "/shared/bad.yaml" %}', /^shared\/bad.yaml:2: invalid YAML/],
    ['{% include "/shared/again.j2" %}', /recursion limit|nests too deeply/],
    ['\n{% import "/shared/macro.j2" as m %}', /^2: there is no file to import shared\/macro.j2 .* "macros.j2"/],
    ['{% from "/shared/macros.j2" import lables %}', /^1: shared\/macros.j2 defines no lables Did you mean "labels"/],
    ['{% import "/shared/macros.j2" as m %}{% set n = m %}', /^1: m is an imported file/],
    ['{% import "/shared/macros.j2" as m %}{% for m in [] %}{% endfor %}', /^1: m is the name of an imported file/],
    ['{% include "/shared/release.yaml" %}', /takes a NylRelease from shared\/release.yaml/],
    ['{% extends "/shared/macros.j2" %}', /^1: a template cannot extend another/],
    ['a: {{ read_yaml("imag.yaml").tag }}', /^1: read_yaml\("imag.yaml"\) is undefined .* Did you mean "image.yaml"/],
    ['a: {{ read_yaml("image.yaml").tga }}', /^1: read_yaml\("image.yaml"\).tga is undefined Did you mean "tag"/],
    ['a: {{ read_yaml("broken.yaml") | default(1) }}', /^apps\/web\/broken.yaml:2: invalid YAML/],
    ['a: {{ read_yaml("two.yaml") }}', /^apps\/web\/two.yaml:3: read_yaml takes a file of one document/],
    ["a: {{ read_file(3) }}", /^1: a path has to be text/],
    ['a: {{ read_file("/shared") | default(1) }}', /^shared: is a folder/],
    ['a: "{{ release.nmae }}"', /^1: release.nmae is undefined Did you mean "name"/],
    ["a: {{ release }}", /^1: the tag prints all of release/],
  ];
  const faults = await faultsWith(files, cases.map(([text]) => text));
  assert.equal(faults.length, cases.length, faults.join("\n"));
  cases.forEach(([, expected], index) => assert.match(faults[index], expected));
});

Deno.test("no path leads out of the repository, and default does not hide the attempt", async () => {
  const outside = folder({ "private.yaml": "key: private-text\n" });
  const files = { "apps/web/out": link(`${outside.dir}/private.yaml`), "apps/web/nowhere": link("absent") };
  const paths = [`../../../..${outside.dir}/private.yaml`, "out", "nowhere"];
  const uses = (path) => [
    `{% include "${path}" ignore missing %}`,
    `{% import "${path}" as m %}`,
    `a: {{ read_file("${path}") | default("") }}`,
    `a: {{ read_yaml("${path}") | default("") }}`,
  ];
  const faults = await faultsWith(files, paths.flatMap(uses));
  // The four faults of a link are one, since they name the link.
  assert.equal(faults.length, 4 + 1 + 1);
  for (const fault of faults) assert.match(fault, /outside the repository|leads nowhere/);
  const lines = [`git: {{ read_file("/.git/config") | default("unseen") }}`];
  assert.deepEqual(await dataWith({}, lines), { git: "unseen" });
});

Deno.test("the files that a template uses share its limits", async () => {
  const doubling = Object.fromEntries(
    Array.from({ length: 30 }, (_, n) => [`shared/${n}.j2`, `{% include "/shared/${n + 1}.j2" %}`.repeat(2)]),
  );
  const faults = await faultsWith({ ...doubling, "shared/30.j2": "", "shared/large.txt": "x".repeat(1_000_000) }, [
    '{% include "/shared/0.j2" %}',
    '{% for n in range(99999) %}{% set text = read_file("/shared/large.txt") %}{% endfor %}',
  ]);
  assert.equal(faults.length, 2);
  for (const fault of faults) assert.match(fault, /takes more than 200 million steps/);
});

Deno.test("release.name and release.namespace are known in all of a release but the NylRelease", async () => {
  const { files, expected } = scenario(import.meta, "release_names");
  const it = repo(files);
  const objects = await it.render(WEB, { args: ["-p", "prod"] });
  assert.deepEqual(names(objects), expected.names);
  assert.deepEqual(objects[1].data, expected.data);
  for (const file of ["apps/own.yaml", "apps/none.yaml"]) failed(await it.nyl(["render", file]), ...expected.fault);
});

const SHARING = {
  ...PROJECT,
  "shared/macros.j2": '{% macro tag() %}{{ read_yaml("image.yaml").tag | default("latest") }}{% endmacro %}',
  "shared/prod.yaml": "",
  "apps/a/image.yaml": "tag: v1\n",
  "apps/plain/release.yaml": app("plain"),
  ...Object.fromEntries(["a", "b"].map((name) => [
    `apps/${name}/release.yaml`,
    '{% from "/shared/macros.j2" import tag %}{% if profile == "prod" %}{% include "/shared/prod.yaml" %}{% endif %}\n' +
    yaml(release(name), configMap("{{ release.name }}", "tag: {{ tag() }}")),
  ])),
};

Deno.test("used files are inputs, misses too, and a branch that is not taken adds none", async () => {
  const it = fleet(SHARING, { manifestGeneratePaths: "inline" });
  const children = async (...args) => (await it.affected(...args)).filter((name) => name !== "root");
  const apps = await generate(it, application(ROOT));
  assert.match(annotationOf(apps.b), /\/shared\/macros\.j2/);
  assert.doesNotMatch(annotationOf(apps.b), /prod\.yaml/);
  assert.deepEqual((await generate(it, apps.a)).a.data, { tag: "v1" });
  assert.deepEqual((await generate(it, apps.b)).b.data, { tag: "latest" });
  assert.deepEqual((await it.check()).findings, []);

  assert.deepEqual(await children("shared/macros.j2"), ["a", "b"]);
  it.write({ "shared/prod.yaml": "# Edited\n", "apps/b/image.yaml": "tag: v2\n" });
  assert.deepEqual(await children("--base", "HEAD", "-p", "default"), ["b"]);
  assert.match(succeeded(await it.run("diff", "--base", "HEAD")), /- +tag: latest\n +\+ +tag: v2$/m);
});

Deno.test("a generator names a release through macros, and fails only for what the NylRelease needs", async () => {
  const { files, expected } = scenario(import.meta, "named_by_macro");
  const it = fleet(files);
  assert.deepEqual(names(await it.render(ROOT)), expected);
  // Passing over this file would delete its Application.
  it.write({ "apps/c.yaml": '{% include "/shared/release.j2" %}' });
  failed(await it.run("render"), "apps/c.yaml: takes a NylRelease from shared/release.j2");
  it.write({ "apps/c.yaml": null, "shared/names.j2": null });
  failed(await it.run("render"), "apps/a.yaml:1: there is no file to import");
});

Deno.test(
  "secrets that a shared file reads are followed, and stay out of Applications",
  needs("sops", "age-keygen"),
  async () => {
    const { env, encrypt } = await sopsKey();
    const importing = '{% from "/shared/db.j2" import password %}\n';
    const it = fleet({
      "nyl-secrets.yaml": "type: sops\npath: vault.yaml\n",
      "vault.yaml": await encrypt({ password: "hunter2-hunter2" }),
      "shared/db.j2": "{% macro password() %}{{ secrets.password | upper }}{% endmacro %}",
      "apps/a.yaml": importing + yaml(...app("a", "password: {{ password() }}")),
    });
    assert.deepEqual((await it.render("apps/a.yaml", { env }))[0].data, { password: "HUNTER2-HUNTER2" });
    assert.doesNotMatch(JSON.stringify(await it.render(ROOT, { env })), /hunter/i);
    it.write({ "vault.yaml": await encrypt({ password: "another-password" }) });
    assert.ok((await it.affected()).includes("a"));

    it.write({ "shared/db.j2": "{% macro password() %}{{ secrets.password }}{% endmacro %}" });
    it.write({ "apps/b.yaml": importing + yaml(release("b", { inputs: ["x-{{ password() }}"] })) });
    failed(await it.nyl(["render", ROOT], { env }), /apps\/b\.yaml:\d+: the NylRelease depends on a secret/);
    it.write({
      "apps/b.yaml": app("b", 'a: {{ read_file(secrets.password) | default("") }}'),
      "apps/c.yaml": app("c", 'a: {{ read_yaml("/vault.yaml").password }}'),
    });
    const said = (await it.check()).findings.map(({ message }) => message).join("\n");
    assert.match(said, /a path cannot depend on a secret[^]*read_yaml decrypts nothing/);
  },
);

Deno.test(
  "with ignoreMissingValueFiles, a value file may be absent, and is an input all the same",
  needs("helm"),
  async () => {
    const web = (
      spec,
    ) => [release("web"), helmChart("web", "/web", { valueFiles: ["/values/{{ profile }}.yaml"], ...spec })];
    const it = fleet({
      ...PROJECT,
      ...chart("web", { "templates/main.yaml": reporting('size: {{ .Values.size | default "small" }}') }),
      "values/prod.yaml": "size: large\n",
      [WEB]: web({ ignoreMissingValueFiles: true }),
    }, { manifestGeneratePaths: "inline" });
    assert.equal((await it.render(WEB, { args: ["-p", "prod"] }))[0].data.size, "large");
    const child = (await generate(it, application(ROOT))).web;
    assert.match(annotationOf(child), /\/values\/default\.yaml/);
    assert.equal(Object.values(await generate(it, child))[0].data.size, "small");
    it.write({ "values/default.yaml": "size: medium\n" });
    assert.ok((await it.affected()).includes("web"));
    it.write({ "values/default.yaml": null, [WEB]: web({}) });
    failed(await it.nyl(["render", WEB]), 'the value file "values/default.yaml" does not exist');
  },
);
