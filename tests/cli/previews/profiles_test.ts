import assert from "node:assert/strict";
import { remoteManifest } from "../../support/charts.ts";
import { app, application, fleet, pluginSource, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, generator, link, release, repo } from "../../support/repo.ts";
import { scenario } from "../../support/scenario.ts";
import { startFileServer } from "../../support/servers/file_server.ts";
import { needs } from "../../support/tools.ts";

/** A nyl.toml in which each profile has one value, `x`. */
const profiles = (values) =>
  Object.entries(values).map(([name, x]) => `[profile.${name}.values]\nx = "${x}"\n`).join("");
const THREE = { default: "d", staging: "s", production: "p" };
const files = { "nyl.toml": profiles(THREE), "apps/a.yaml": app("a", "k: old", "x: {{ values.x }}") };
const outline = ({ sections }) =>
  sections.map(({ title, status, profiles = [] }) => [title, status, ...profiles].join(" "));

Deno.test("in a new repository, an edit of production's domain shows with no profile chosen", async () => {
  const it = repo();
  succeeded(await it.nyl(["init"]));
  it.commit();
  it.write({ "nyl.toml": it.read("nyl.toml").replace('"example.com"', '"example.org"') });
  for (const root of ["bootstrap/apps.yaml", "bootstrap/root.yaml"]) {
    const markdown = succeeded(await it.nyl(["diff", root, "--base", "HEAD", "-o", "markdown"]));
    assert.match(markdown, / `hello` in `production` \|\n[^]*^\+ {2}URL: https:\/\/hello\.example\.org$/m);
    assert.match(succeeded(await it.nyl(["affected", root, "--base", "HEAD"])), /^hello$/m);
  }
});

Deno.test("a change that is the same in all profiles is shown once, and any other under its profiles", async () => {
  const { files, change, expected } = scenario(import.meta, "same_in_all_profiles");
  const it = fleet(files).write(change);
  assert.equal(succeeded(await it.run("diff", "--base", "HEAD", "--summary")), expected);
  assert.deepEqual((await it.diff()).profiles, ["default", "staging", "production"]);
});

Deno.test("a new Application is shown once, though it is handed the profile", async () => {
  const it = fleet(files).write({ "apps/b.yaml": app("b", "x: {{ values.x }}") });
  assert.deepEqual(outline(await it.diff()), [
    "b added default",
    "b added staging",
    "b added production",
    "root changed",
  ]);
  assert.deepEqual(outline(await it.diff("--summary")), ["b added", "root changed"]);
  assert.match(succeeded(await it.run("diff", "--base", "HEAD")), /^2 to add, 0 to change/m);
});

Deno.test("a release that only one profile has is covered, and a fault in one profile fails every preview", async () => {
  const only = (...data) => ['{% if profile == "production" %}', ...app("b", ...data), "{% endif %}"];
  const it = fleet({ ...files, "apps/b.yaml": only() }).write({ "apps/b.yaml": only("k: v{{ values.nope }}") });
  const affected = JSON.parse(succeeded(await it.run("affected", "--base", "HEAD", "-o", "json")));
  assert.deepEqual(affected.find(({ name }) => name === "b").profiles, ["production"]);
  failed(await it.run("diff", "--base", "HEAD"), /apps\/b\.yaml:\d+: \[production\] values\.nope is undefined/);
  const { code, findings } = await it.check();
  assert.deepEqual([code, ...findings.map(({ file, only }) => [file, only])], [1, ["apps/b.yaml", ["production"]]]);
});

Deno.test("a flag, a variable, an env file or the root Application chooses one profile", async () => {
  const staging = { NYL_PROFILE: "staging" };
  const it = fleet({
    ...files,
    "c.env": "NYL_PROFILE=staging\n",
    "root.yaml": application("top", pluginSource(ROOT, staging)),
    "self.yaml": [application("top", pluginSource("self.yaml", staging)), generator()],
    "open.yaml": application("top", pluginSource(ROOT, { NYL_PROFILE: "{{ profile }}" })),
  }).write({ "nyl.toml": profiles({ default: "d2", staging: "s2", production: "p2" }) });
  const added = async (args, env) =>
    succeeded(await it.nyl(["diff", ...args, "--base", "HEAD"], { env })).match(/(?<=\+ {2}x: )\w+/g);
  for (const args of [[ROOT, "-p", "staging"], [ROOT, "--env-file", "c.env"], ["root.yaml"], ["self.yaml"]]) {
    assert.deepEqual(await added(args), ["s2"], args.join(" "));
  }
  assert.deepEqual(await added([ROOT], staging), ["s2"]);
  assert.deepEqual(await added(["open.yaml"]), ["d2", "s2", "p2"]);
});

Deno.test("a profile that needs a cluster's variables is named as not covered, as far as it needs them", async () => {
  const regional = app("b", 'k: {{ env.NYL_REGION if profile == "production" else "none" }}');
  const it = fleet({ ...files, "apps/b.yaml": regional, "eu.env": "NYL_PROFILE=production\nNYL_REGION=eu\n" });
  const named =
    /apps\/b\.yaml:\d+: (warning: \[production\] )?the profile production is not covered here: env\.NYL_REGION/;
  const diff = succeeded(await it.run("diff", "--base", "HEAD"));
  assert.match(diff, named);
  assert.match(diff, /No differences in what was compared/);
  assert.match((await it.run("affected", "--base", "HEAD")).stderr, named);
  assert.match(succeeded(await it.run("check")), named);
  assert.equal((await it.check("--all-profiles")).code, 1);
  assert.deepEqual((await it.check("--env-file", "eu.env")).findings, []);

  it.write({ "nyl.toml": profiles({ ...THREE, production: "p2" }) });
  assert.deepEqual(outline(await it.diff()), ["a changed production"]);
  it.commit({
    [ROOT]: generator({ path: "apps" }, { project: '{{ env.NYL_TEAM if profile == "staging" else "all" }}' }),
  });
  const report = await it.diff();
  assert.deepEqual([report.profiles, report.notCompared.length], [["default", "production"], 2]);
});

Deno.test("a variable that no profile can do without is an error", async () => {
  const it = fleet({ "nyl.toml": profiles({ staging: "s", production: "p" }), "apps/a.yaml": app("a") });
  assert.equal((await it.write({ "apps/a.yaml": app("a", "k: {{ env.NYL_TYPO }}") }).check()).code, 1);
  it.write({ [ROOT]: generator({ path: "apps" }, { project: "{{ env.NYL_TYPO }}" }) });
  failed(await it.run("diff", "--base", "HEAD"), "env.NYL_TYPO is undefined");
});

Deno.test("a profile that others extend may lack values, and theirs may not", async () => {
  const project = '[profile.common]\n[profile.production]\nextends = "common"\n[profile.production.values]\nx = "p"\n';
  const it = fleet({ ...files, "nyl.toml": project });
  const { code, findings } = await it.check();
  assert.deepEqual([code, ...findings.map(({ rule, only }) => [rule, only])], [0, ["profile-not-covered", ["common"]]]);
  assert.equal((await it.write({ "nyl.toml": `${project}[profile.staging]\nextends = "common"\n` }).check()).code, 1);
});

Deno.test("a new profile is all additions, and a removed one is a difference", async () => {
  const it = fleet(files).write({ "nyl.toml": profiles({ default: "d", production: "p", edge: "e" }) });
  assert.deepEqual(outline(await it.diff()), ["profile staging removed", "root added edge", "a added edge"]);
});

Deno.test("the base is rendered with its own copy of a tracked env file", async () => {
  const it = fleet({
    ...files,
    "apps/b.yaml": app("b", "k: {{ env.NYL_REGION }}"),
    "clusters/eu.env": "NYL_PROFILE=staging\nNYL_REGION=west\n",
    "current.env": link("clusters/eu.env"),
  }).write({ "clusters/eu.env": "NYL_PROFILE=production\nNYL_REGION=north\n" });
  for (const file of ["clusters/eu.env", "current.env", `${it.dir}/clusters/eu.env`]) {
    const { sections } = await it.diff("--env-file", file);
    const lines = sections.slice(1).flatMap(({ changes }) => changes[0].diff.match(/^[-+].*/gm));
    assert.deepEqual(lines, ["-  x: s", "+  x: p", "-  k: west", "+  k: north"]);
  }
  for (const change of [["--base", "HEAD"], ["clusters/eu.env"]]) {
    assert.deepEqual(await it.affected(...change, "--env-file", "clusters/eu.env"), ["a", "b", "root"]);
  }
  const fresh = await it.write({ "us.env": "NYL_PROFILE=staging\nNYL_REGION=east\n" }).diff("--env-file", "us.env");
  assert.deepEqual([fresh.sections, fresh.warnings.length], [[], 1]);
});

Deno.test("vendoring covers every profile, so pruning keeps what any of them needs", needs("openssl"), async () => {
  await using server = await startFileServer({ "/d": configMap("d"), "/s": configMap("s"), "/p": configMap("p") });
  const it = fleet({ ...files, "apps/a.yaml": [release("a"), remoteManifest(`${server.url}/{{ values.x }}`)] });
  const vendor = (...args) => it.nyl(["vendor", ROOT, ...args], { env: server.env });
  succeeded(await vendor("-p", "production"));
  assert.match(succeeded(await vendor("--prune")), /^2 stored, 1 unchanged, 0 removed/m);
  it.write({ "apps/b.yaml": app("b", 'k: {{ env.NYL_REGION if profile == "production" else "none" }}') });
  failed(await vendor("--prune"), "the profile production is not covered", "--prune could remove");
});
