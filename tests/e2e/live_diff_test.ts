import assert from "node:assert/strict";
import { succeeded, tempDir } from "../support/nyl.ts";
import { runTool } from "../support/tools.ts";
import { startCluster } from "./support/cluster.ts";
import {
  account,
  deployment,
  liveRelease,
  namespace,
  object,
  podSpec,
  secret,
  settings,
  widgetCrd,
} from "./support/live.ts";

const withEnv = (name, env, image = "app:1") =>
  deployment(name, podSpec({}, { image, env: Object.entries(env).map(([name, value]) => ({ name, value })) }));
const headings = (text) => text.match(/^[-+~] .*/gm);

/** A release whose secrets are encrypted by the real sops. `keep` replaces them. */
async function withSecrets(cluster, name) {
  const SOPS_AGE_KEY_FILE = `${tempDir()}/key`;
  await runTool("age-keygen", ["-o", SOPS_AGE_KEY_FILE]);
  const recipient = (await runTool("age-keygen", ["-y", SOPS_AGE_KEY_FILE])).trim();
  const files = { "nyl-secrets.yaml": { type: "sops", path: "./secrets.yaml" } };
  const release = liveRelease(cluster, name, { files, env: { SOPS_AGE_KEY_FILE } });
  const keep = (values, file = "secrets.yaml", ...flags) => {
    release.dir.write({ [file]: values });
    return runTool("sops", ["--encrypt", "--in-place", "--age", recipient, ...flags, file], { cwd: release.dir.dir });
  };
  return { ...release, keep, render: () => release.dir.render("release.yaml", { env: { SOPS_AGE_KEY_FILE } }) };
}

Deno.test("nyl diff against a cluster", async (t) => {
  await using cluster = await startCluster();
  const live = (name, options) => liveRelease(cluster, name, options);

  await t.step("lists what apply would add, change and prune, and tells a difference from a failure", async () => {
    const web = live("web");
    const kept = account("kept", { annotations: { "helm.sh/resource-policy": "keep" } });
    await web.deploy([withEnv("api", {}), settings("same"), account("old"), kept]);
    web.set(withEnv("api", {}, "app:2"), settings("same"), settings("new", { a: "b" }));
    const { code, stdout, stderr } = await web.diff(["--exit-code"]);
    assert.equal(code, 1);
    assert.match(stderr, /^Cluster: e2e .*\nKeeping ServiceAccount web\/kept/);
    assert.deepEqual(headings(stdout), ["~ Deployment web/api", "+ ConfigMap web/new", "- ServiceAccount web/old"]);
    const { changes } = JSON.parse(succeeded(await web.diff(["-o", "json"]))).clusters[0].sections[0];
    assert.deepEqual(changes[0].diff.match(/^[-+].*/gm).map((line) => line.split(" ").at(-1)), ["app:1", "app:2"]);
    assert.deepEqual(await web.names("configmaps"), ["same"]);

    succeeded(await web.apply(["--prune"]));
    assert.equal(succeeded(await web.diff(["--exit-code"])), "No differences.\n");
    const refused = await web.set(deployment("api", podSpec(), { replica: 1 })).diff(["--exit-code"]);
    assert.deepEqual([refused.code, refused.stdout], [2, ""]);
  });

  await t.step("works before the Namespace, the CRD or a CRD's new field or version exists", async () => {
    const early = live("early");
    const widget = (spec, version = "v1") => object(`early.test/${version}`, "Widget", "w", { spec });
    early.set(widget({ size: "L" }), widgetCrd("early.test"), settings("a"));
    const unchecked = " (as rendered: the cluster cannot check it yet)";
    assert.deepEqual(headings(succeeded(await early.diff())), [
      "+ Namespace early",
      `+ Widget early/w${unchecked}`,
      "+ CustomResourceDefinition widgets.early.test",
      `+ ConfigMap early/a${unchecked}`,
    ]);
    assert.equal(await cluster.get("namespace", "early"), undefined);

    succeeded(await early.apply());
    const crd = widgetCrd("early.test", { fields: ["size", "shape"], versions: ["v1", "v2"] });
    for (const version of ["v1", "v2"]) {
      const text = succeeded(
        await early.set(widget({ size: "L", shape: "round" }, version), crd, settings("a")).diff(),
      );
      assert.deepEqual(headings(text), [
        `~ Widget early/w${unchecked}`,
        "~ CustomResourceDefinition widgets.early.test",
      ]);
      assert.match(text, /\+ +shape: round/);
    }
    assert.match(succeeded(await early.apply(["--prune"])), /^0 added, 2 changed, 1 unchanged.$/m);
    const lost = await early.set(settings("a", {}, { namespace: "nowhere" })).diff();
    assert.match(lost.stderr, /release.yaml:\d+: the namespace nowhere does not exist/);
  });

  await t.step("warns of what would stop an apply: a hook, a referrer, another manager", async () => {
    const held = live("held");
    const user = deployment("api", podSpec({ serviceAccountName: "robot" }));
    await held.deploy([user, account("robot")]);
    const hook = settings("migrate", {}, { annotations: { "helm.sh/hook": "pre-upgrade" } });
    const text = succeeded(await held.set(user, hook).diff());
    assert.match(text, /^! .*ConfigMap held\/migrate is a hook/m);
    assert.match(text, /^! ServiceAccount held\/robot cannot be pruned: Deployment held\/api refers to it/m);

    await cluster.apply([settings("shared", { n: "theirs" }, { namespace: "held" })]);
    assert.match((await held.set(settings("shared", { n: "ours" })).diff()).stderr, /--force-conflicts/);
    assert.match(succeeded(await held.diff(["--force-conflicts"])), /- +"?n"?: theirs\n +\+ +"?n"?: ours/);
  });

  await t.step("masks a Secret's values, and says which changed", async () => {
    const keys = live("keys");
    await keys.deploy([secret("s", { same: "value-1", changed: "value-2" }), secret("old", { a: "value-3" })]);
    const text = succeeded(await keys.set(secret("s", { same: "value-1", changed: "value-4" })).diff());
    assert.match(text, /\+ +changed: .\*\*\* \(after\)/);
    assert.doesNotMatch(text, /value-|dmFsdWUt/);
  });

  await t.step("masks values from SOPS, also short, encoded, rotated, moved and removed ones", async () => {
    const vault = await withSecrets(cluster, "vault");
    const [token, pin] = ["{{ secrets.token }}", "{{ secrets.pin }}"];
    const login = '{{ ("me:" ~ secrets.token) | b64encode }}';
    await vault.keep({ token: "alpha-token", pin: "q7" });
    await vault.deploy([
      withEnv("api", { GONE: token, OLD_NAME: `x://${token}@db`, LITERAL: token, PLAIN: "visible" }),
      settings("keyed", { [token]: "x" }),
      settings("pruned", { login, pin: `pin=${pin}` }),
    ]);
    assert.equal(succeeded(await vault.diff()), "No differences.\n");

    await vault.keep({ token: "omega-token", pin: "z9" });
    const env = { NEW_NAME: `x://${token}@db`, LITERAL: "open", PLAIN: "visible", PIN: pin, LOGIN: login };
    vault.set(withEnv("api", env, "app:2"), settings("keyed", { [token]: "x" }));
    const leaks = new RegExp(`alpha|omega|\\bq7\\b|\\bz9\\b|${btoa("me:alpha-tok")}|${btoa("me:omega-tok")}`);
    const text = succeeded(await vault.diff());
    assert.doesNotMatch(text, leaks);
    assert.match(text, /image: app:1[^]*image: app:2/);
    assert.equal(headings(text).length, 3);

    vault.set(withEnv("api", { LITERAL: "open" }));
    assert.doesNotMatch(succeeded(await vault.diff(["-o", "json"])), leaks);
  });

  await t.step("masks what a template or chart made of a secret, in diffs, refusals and apply's output", async () => {
    const made = await withSecrets(cluster, "made");
    const forms = ["| upper", '| replace("@", "%40")', "[1:5]", "| reverse"].map((it) => `{{ secrets.token${it} }}`);
    const chart = object("nyl.niklasrosenstein.github.com/v1", "HelmChart", "c", {
      spec: { chart: { name: "./chart" }, values: { token: "{{ secrets.token }}" } },
    });
    made.dir.write({
      "chart/Chart.yaml": { apiVersion: "v2", name: "c", version: "1.0.0" },
      "chart/templates/c.yaml": settings("c", { url: "x://{{ urlquery .Values.token }}", plain: "from-chart" }),
    });
    const env = Object.fromEntries(forms.map((form, index) => [`V${index}`, form]));
    const leaks = /lpha(?!numeric)|mega|ahpl|agem|word/i;
    const said = ({ stdout, stderr }) => stdout + stderr;

    await made.keep({ token: "alpha@word" });
    const objects = [withEnv("api", env), chart, secret("s", { [forms[2]]: "x" })];
    made.set(...objects);
    const text = succeeded(await made.diff());
    assert.doesNotMatch(text, leaks);
    assert.match(text, /image: app:1[^]*plain: from-chart/);

    await made.deploy(objects);
    await made.keep({ token: "omega@word" });
    assert.doesNotMatch(succeeded(await made.set(withEnv("api", {}), chart, secret("s", { b: "x" })).diff()), leaks);

    const named = settings('{{ secrets.token | replace("@", "-") }}');
    assert.match(await made.deploy([named]), /^added {3}ConfigMap made\/\*\*\*$/m);
    made.set(settings("bad", {}, { labels: { a: forms[0] } }));
    for (const refused of [await made.diff(), await made.apply()]) {
      assert.match(refused.stderr, /Invalid value: "\*\*\*"/);
      assert.doesNotMatch(said(refused), leaks);
    }

    made.dir.write({
      "chart/templates/check.yaml": '{{ if not (contains "@" .Values.token) }}{{ fail "no" }}{{ end }}',
    });
    const blind = await made.set(withEnv("new", env), chart).diff();
    assert.match(blind.stderr, /does not render without secrets/);
    assert.match(succeeded(blind), /image: app:1/);
    assert.doesNotMatch(said(blind), leaks);
    assert.doesNotMatch(await made.deploy([settings("a")], ["--prune"]), leaks);
  });

  await t.step(
    "masks what the render lacks in another tool's object, if there are secrets",
    async () => {
      const adopted = await withSecrets(cluster, "adopted");
      await adopted.keep({ token: "omega-token" });
      await cluster.apply([
        namespace("adopted"),
        settings("a", { url: "alpha-token", left: "alpha-too", b: "same" }, { namespace: "adopted" }),
      ]);
      adopted.set(settings("a", { url: "open", b: "same", token: "{{ secrets.token }}" }));
      const text = succeeded(await adopted.diff(["--force-conflicts"]));
      assert.doesNotMatch(text, /alpha|omega/);
      assert.match(text, /b: same\n +left: .\*\*\*.\n[^]*\+ +url: open/);
    },
  );

  await t.step(
    "masks what another tool wrote from a render, after the release has stopped reading secrets",
    async () => {
      const synced = await withSecrets(cluster, "synced");
      await synced.keep({ token: "alpha-token" });
      synced.set(settings("a", { url: "x://{{ secrets.token }}", plain: "before" }, { namespace: "synced" }));
      await cluster.apply([namespace("synced"), ...await synced.render()]);
      const text = succeeded(
        await synced.set(settings("a", { url: "open", plain: "after" })).diff(["--force-conflicts"]),
      );
      assert.doesNotMatch(text, /alpha/);
      assert.match(text, /plain: before[^]*\+ +url: open/);
    },
  );

  await t.step("masks the values of encrypted value files and manifests", async () => {
    const sealed = await withSecrets(cluster, "sealed");
    await sealed.keep(settings("own", { token: "alpha-token" }), "own.yaml", "--encrypted-regex=^data$");
    await sealed.keep({ token: "omega-token" }, "values.yaml");
    sealed.dir.write({
      "chart/Chart.yaml": { apiVersion: "v2", name: "c", version: "1.0.0" },
      "chart/templates/c.yaml": settings("c", { url: "x://{{ upper .Values.token }}", plain: "from-chart" }),
    });
    const spec = { chart: { name: "./chart" }, valueFiles: ["values.yaml"] };
    sealed.set(sealed.dir.read("own.yaml"), object("nyl.niklasrosenstein.github.com/v1", "HelmChart", "c", { spec }));
    const text = succeeded(await sealed.diff());
    assert.doesNotMatch(text, /alpha|omega|ENC/i);
    assert.match(text, /plain: from-chart/);
    succeeded(await sealed.apply());
    assert.equal((await sealed.get("configmap", "own")).data.token, "alpha-token");
    assert.doesNotMatch(succeeded(await sealed.set(settings("c", { url: "open" })).diff()), /alpha|omega/i);
  });
});
