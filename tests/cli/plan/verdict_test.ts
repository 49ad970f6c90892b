import assert from "node:assert/strict";
import { chart } from "../../support/charts.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { changedFleet, effectsOf, messagesOf, rulesOf } from "../../support/plans.ts";
import { folder, link } from "../../support/repo.ts";
import * as k from "../../support/syncs/objects.ts";
import { requireTool } from "../../support/tools.ts";

const { app, claim, deployment, settings } = k;
const invalid = deployment({ spec: { replicas: "two" } });
const BROKEN = "apiVersion: v1\nkind: ConfigMap\nmetadata: [\n";
const BROKEN_PARENT = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: [\n";
const plugin = { spec: { source: { plugin: { name: "tanka" } } } };

Deno.test("an error that the base has too blocks nobody, wherever its lines move, and a second one does", async () => {
  const fleet = changedFleet({ web: [invalid] }, { web: [settings(), deployment(invalid, k.newImage)] });
  const plan = await fleet.plan();
  assert.deepEqual([plan.verdict, rulesOf(plan.baseErrors)], ["passes", ["invalid-field"]]);
  assert.match(succeeded(await fleet.nyl(["plan", "root.yaml"])), /^Not blocking: 1 error that the base has too\.$/m);

  const worse = await fleet.change({ web: [invalid, deployment(invalid, k.named("other"))] }).plan();
  assert.deepEqual(worse.blockers.map(({ object }) => object.name), ["other"]);
});

Deno.test("a warning that the change brings blocks only with --strict, and one of the base never", async () => {
  const odd = deployment({ spec: { replica: 2 } });
  const brought = changedFleet({ web: [deployment()] }, { web: [odd] });
  assert.deepEqual(rulesOf((await brought.plan()).remarks), ["unknown-field"]);
  assert.deepEqual(rulesOf((await brought.plan("--strict")).blockers), ["unknown-field"]);
  const known = await changedFleet({ web: [odd] }, { web: [deployment(odd, k.newImage)] }).plan("--strict");
  assert.deepEqual([known.verdict, known.remarks], ["passes", []]);
});

Deno.test("what does not render blocks, and nothing of it is said to be deleted", async () => {
  for (const [name, text] of [["web", BROKEN], ["apps", BROKEN], ["apps", BROKEN_PARENT]]) {
    const plan = await changedFleet({ web: [claim()] }, { [`${name}/all.yaml`]: text }).plan();
    assert.deepEqual([rulesOf(plan.blockers), plan.blockers[0].file, effectsOf(plan)], [
      ["render"],
      `${name}/all.yaml`,
      [],
    ]);
  }
});

Deno.test("the change that mends a broken base passes, and claims no effects", async () => {
  const web = await changedFleet({ "web/all.yaml": BROKEN }, { web: [claim()] }).plan();
  assert.deepEqual([web.verdict, effectsOf(web)], ["passes", []]);
  const parent = await changedFleet({ "apps/all.yaml": BROKEN_PARENT, web: [claim()] }, { apps: [app("web")] }).plan();
  assert.deepEqual([parent.verdict, effectsOf(parent), rulesOf(parent.remarks)], ["passes", [], ["base"]]);
});

Deno.test("a selector that the server never took may be changed", async () => {
  const missesPods = deployment({ spec: { selector: { matchLabels: { app: "wbe" } } } });
  assert.equal((await changedFleet({ web: [missesPods] }, { web: [deployment()] }).plan()).verdict, "passes");
});

Deno.test("an Application that stays broken blocks its own changes, and not those to a file that it shares", async () => {
  const sources = ["mail", "shared"].map((path) => ({ repoURL: "REPOSITORY", targetRevision: "main", path }));
  const apps = [app("shared"), app("mail", { spec: { sources } }, k.destination({ namespace: "mail" }))];
  const base = { apps, shared: [settings()], mail: [claim()], "mail/broken.yaml": BROKEN };
  const shared = await changedFleet(base, { shared: [settings(k.debug)] }).plan();
  assert.deepEqual([shared.verdict, rulesOf(shared.baseErrors)], ["passes", ["render"]]);
  assert.deepEqual(rulesOf((await changedFleet(base, { mail: [] }).plan()).blockers), ["not-previewed"]);
});

Deno.test("a change that is not compared blocks, unless its Application is waived", async () => {
  const fleet = changedFleet({ apps: [app("web", plugin)], "web/main.jsonnet": "1" }, { "web/main.jsonnet": "2" });
  assert.equal((await fleet.plan()).verdict, "blocked");
  fleet.change({ "nyl.toml": '[[check.waive]]\nrules = ["not-previewed"]\napplications = ["web"]\n' });
  assert.equal((await fleet.plan()).verdict, "passes");
});

Deno.test("a waiver can name an object, alone or within an Application", async () => {
  const pair = (patch) => [deployment(patch), deployment(patch, k.named("other"))];
  const fleet = changedFleet({ web: pair({}) }, { web: pair(k.selecting("new")) });
  const blockedWith = async (lines) => {
    const plan = await fleet.change({ "nyl.toml": `[[check.waive]]\nrules = ["immutable-field"]\n${lines}\n` }).plan();
    assert.equal(plan.waived, 2 - plan.blockers.length);
    return plan.blockers.map(({ object }) => object.name).sort();
  };
  assert.deepEqual(await blockedWith('objects = ["deployment/shop/w*"]'), ["other"]);
  assert.deepEqual(await blockedWith('objects = ["Deployment/*/web"]\napplications = ["mail"]'), ["other", "web"]);
  assert.deepEqual(await blockedWith('applications = ["web"]'), []);
});

Deno.test("the base is the merge base with the default branch, a remote's before the local one", async () => {
  const fleet = changedFleet({ web: [settings()] });
  const effects = async () => effectsOf(JSON.parse(succeeded(await fleet.nyl(["plan", "root.yaml", "-o", "json"]))));
  const ahead = fleet.change({ web: [settings(), claim()] }).commit();
  fleet.git("checkout", "--quiet", "-b", "topic", fleet.start);
  fleet.change({ web: [settings(k.debug)] }).commit();
  assert.deepEqual(await effects(), ["ConfigMap settings: update"]);

  fleet.git("update-ref", "refs/remotes/origin/main", ahead);
  fleet.git("branch", "--force", "main", "topic");
  assert.deepEqual(await effects(), ["ConfigMap settings: update"]);

  fleet.git("checkout", "--quiet", "--orphan", "unrelated");
  fleet.commit();
  failed(await fleet.nyl(["plan", "root.yaml"]), "no commit that HEAD shares with main", "--unshallow");
});

Deno.test("a stricter CRD fails a new custom resource, and only warns of one that exists", async () => {
  const crd = (size) => {
    const openAPIV3Schema = { type: "object", properties: { spec: { type: "object", properties: { size } } } };
    return k.crd({ spec: { versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }] } });
  };
  const widget = (name) => ({
    apiVersion: "CASE.example.test/v1",
    kind: "Widget",
    metadata: { name },
    spec: { size: 9 },
  });
  const fleet = changedFleet(
    { apps: [app("crds"), app("web")], crds: [crd({ type: "integer" })], web: [widget("old")] },
    { crds: [crd({ type: "integer", maximum: 5 })] },
  );
  const stricter = await fleet.plan();
  assert.deepEqual([stricter.verdict, stricter.remarks.map(({ object }) => object.name)], ["passes", ["old"]]);
  const { blockers } = await fleet.change({ web: [widget("old"), widget("new")] }).plan();
  assert.match(messagesOf(blockers).join("\n"), /^Widget new: spec\.size [^\n]*$/);
});

Deno.test("a machine without helm passes no change to a chart", async () => {
  const fleet = changedFleet(chart("web"), { "web/values.yaml": { a: 1 } });
  const { dir } = folder({ git: link(requireTool("git")) });
  const { code, stdout } = await fleet.nyl(["plan", "root.yaml"], { env: { PATH: dir } });
  assert.equal(code, 1);
  assert.match(stdout, /^The plan is blocked[^]*helm/);

  const noted = (note) => ["web", "mail"].map((name) => app(name, k.annotated("note", note)));
  const mixed = changedFleet({ ...chart("web"), apps: noted("a"), mail: [] }, { apps: noted("b") });
  assert.equal((await mixed.nyl(["plan", "root.yaml"], { env: { PATH: dir } })).code, 1);
});

Deno.test("with no argument every root is planned, and one that the change removes deletes nothing", async () => {
  const fleet = changedFleet({ web: [claim(), settings()] }, { web: [settings()] });
  const run = async () => JSON.parse((await fleet.nyl(["plan", "-o", "json"])).stdout);
  assert.deepEqual(rulesOf((await run()).blockers), ["deletes-data"]);
  fleet.change({ "root.yaml": null, "apps/all.yaml": null });
  const gone = await run();
  assert.equal(gone.verdict, "passes");
  assert.ok(effectsOf(gone).includes("PersistentVolumeClaim data: keep"));
});

Deno.test("a path annotation that was wrong before does not block a new file", async () => {
  const apps = [app("web", k.annotated("argocd.argoproj.io/manifest-generate-paths", "web"))];
  const more = { "web/more.yaml": claim() };
  assert.equal((await changedFleet({ apps, web: [settings()] }, more).plan()).verdict, "passes");
  const { blockers } = await changedFleet({ web: [settings()] }, { apps }).plan();
  assert.deepEqual([...new Set(rulesOf(blockers))], ["not-covered"]);
});

Deno.test("an Application whose spec stays invalid does not block an edit to it", async () => {
  const invalidSpec = (value) => [app("web", k.destination({ name: "and-a-server" }), k.annotated("note", value))];
  const plan = await changedFleet({ apps: invalidSpec("a"), web: [] }, { apps: invalidSpec("b") }).plan();
  assert.deepEqual([plan.verdict, rulesOf(plan.baseErrors)], ["passes", ["render"]]);
});

Deno.test("a new version of a chart that cannot be fetched blocks, and the plan says so first, with the way out", async () => {
  const source = (targetRevision) => ({ repoURL: "https://charts.invalid", chart: "web", targetRevision, path: "" });
  const at = (version) => ({ apps: [app("web", { spec: { source: source(version) } })] });
  const { stdout } = await changedFleet(at("1.0.0"), at("1.1.0")).nyl([
    "plan",
    "root.yaml",
    "--base",
    "HEAD",
    "--offline",
  ]);
  assert.match(
    stdout,
    /^The plan is blocked\.\n\nChanged, not compared:\n +web: its objects\n.*\n +Let nyl fetch from charts/,
  );
});
