import assert from "node:assert/strict";
import { changedFleet, effectsOf, messagesOf, rulesOf } from "../../support/plans.ts";
import * as k from "../../support/syncs/objects.ts";

const { app, claim, deployment, settings } = k;
const blockedNames = ({ blockers }) => blockers.map(({ object }) => object.name).sort();
const twoClaims = () =>
  changedFleet({ web: [claim(), claim(k.named("cache")), k.namespace(), settings()] }, { web: [settings()] });

Deno.test("--allow-delete lets the objects that it names go, and no others", async () => {
  const fleet = twoClaims();
  const plan = await fleet.plan();
  assert.deepEqual(blockedNames(plan), ["cache", "data", "extra"]);
  assert.match(plan.blockers[0].hint, /"Nyl-Allow-Delete: PersistentVolumeClaim\/shop\/data"[^]*Prune=false/);
  assert.deepEqual(blockedNames(await fleet.plan("--allow-delete", "PersistentVolumeClaim/shop/c*")), [
    "data",
    "extra",
  ]);
  assert.deepEqual(blockedNames(await fleet.plan("--allow-delete", "*/*")), ["cache", "data"]);
  const all = await fleet.plan("--allow-delete", "persistentvolumeclaim/*/*", "--allow-delete", "Namespace/extra");
  assert.deepEqual([all.verdict, effectsOf(all).length], ["passes", 3]);

  const { code, stderr } = await fleet.nyl(["plan", "root.yaml", "--allow-delete", "data"]);
  assert.equal(code, 2);
  assert.match(stderr, /KIND\/NAMESPACE\/NAME.*not "data"/);
});

Deno.test("a trailer in any commit of the change allows a deletion, and one in the base does not", async () => {
  const fleet = twoClaims();
  const commit = (message) => fleet.git("commit", "--quiet", "--allow-empty", "--message", message);
  commit("Drop the cache\r\n\r\nnyl-allow-delete:  PersistentVolumeClaim/shop/cache, Namespace/extra \r\n\r\n* Tidy");
  assert.deepEqual(blockedNames(await fleet.plan()), ["data"]);
  commit("Mention Nyl-Allow-Delete: */*/* in passing\n\nNyl-Allow-Delete: everything PersistentVolumeClaim/[z-a]/data");
  assert.deepEqual(blockedNames(await fleet.plan()), ["data"]);

  const { stdout } = await fleet.nyl(["plan", "root.yaml", "--base", "HEAD", "-o", "json"]);
  assert.deepEqual(blockedNames(JSON.parse(stdout)), ["cache", "data", "extra"]);
});

Deno.test("some custom kinds hold data, and nyl.toml adds more", async () => {
  const custom = (apiVersion, kind) => ({ apiVersion, kind, metadata: { name: kind.toLowerCase() } });
  const objects = [custom("postgresql.cnpg.io/v1", "Cluster"), custom("s3.example.test/v1", "Bucket")];
  const fleet = changedFleet({ web: [settings(), ...objects] }, { web: [settings()] });
  assert.deepEqual(blockedNames(await fleet.plan()), ["cluster"]);
  fleet.change({ "nyl.toml": '[plan]\ndata_kinds = ["Bucket.s3.example.test"]\n' });
  assert.deepEqual(blockedNames(await fleet.plan()), ["bucket", "cluster"]);
});

Deno.test("a claim that moves to another Application may be pruned first, unless it is protected", async () => {
  const move = (data) =>
    changedFleet(
      { apps: [app("web"), app("mail")], web: [settings(), data], mail: [] },
      { web: [settings()], mail: [data] },
    ).plan();
  assert.deepEqual(rulesOf((await move(claim())).blockers), ["deletes-data"]);
  assert.deepEqual(effectsOf(await move(claim(k.options("Prune=false")))), [
    "PersistentVolumeClaim data: keep",
    "PersistentVolumeClaim data: update",
  ]);
});

Deno.test("an Application that moves to another parent may be deleted with its workloads first", async () => {
  const move = (web) =>
    changedFleet(
      { apps: [app("team"), web], team: [settings()], web: [claim(k.inNamespace("default"))] },
      { apps: [app("team")], team: [settings(), web] },
    ).plan();
  const { blockers } = await move(app("web", k.cascading));
  assert.match(
    messagesOf(blockers).join("\n"),
    /^PersistentVolumeClaim default\/data is deleted and created anew[^\n]*$/,
  );
  assert.equal((await move(app("web"))).verdict, "passes");
  assert.equal((await move(app("web", k.cascading, k.options("Prune=false")))).verdict, "passes");
});

Deno.test("the cascade of an Application that is not previewed has to be allowed as a whole", async () => {
  const plugin = { spec: { source: { plugin: { name: "tanka" } } } };
  const removing = (...patches) =>
    changedFleet({ apps: [app("web", plugin, ...patches), settings()], "web/main.jsonnet": "1" }, {
      apps: [settings()],
    });
  assert.match(messagesOf((await removing(k.cascading).plan()).blockers)[0], /cannot tell whether they hold data/);
  assert.equal((await removing(k.cascading).plan("--allow-delete", "Application/argocd/web")).verdict, "passes");
  assert.equal((await removing().plan()).verdict, "passes");
});

Deno.test("a reference breaks for certain only if its target is really pruned", async () => {
  const reader = deployment(k.container({ envFrom: [{ configMapRef: { name: "settings" } }] }));
  const removing = (config) =>
    changedFleet({ apps: [app("web"), app("shared")], web: [reader], shared: [config, claim()] }, { shared: [claim()] })
      .plan();
  assert.deepEqual(rulesOf((await removing(settings())).blockers), ["still-referenced"]);
  const kept = await removing(settings(k.options("Prune=false")));
  assert.deepEqual([kept.verdict, rulesOf(kept.remarks), kept.clusters[0].warnings], [
    "passes",
    ["still-referenced"],
    [],
  ]);
});

Deno.test("a Secret that the change hands over to an operator breaks no reference", async () => {
  const reader = deployment(k.container({ envFrom: [{ secretRef: { name: "login" } }] }));
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "login" } };
  const external = { ...secret, apiVersion: "example.test/v1", kind: "ExternalSecret" };
  assert.equal((await changedFleet({ web: [reader, secret] }, { web: [reader, external] }).plan()).verdict, "passes");
  const route = { ...external, kind: "Route" };
  const { blockers } = await changedFleet({ web: [reader, secret, route] }, { web: [reader, route] }).plan();
  assert.deepEqual(rulesOf(blockers), ["still-referenced"]);
});

Deno.test("pruning that the same change turns off may still happen", async () => {
  const apps = [app("web", k.policy({ automated: { prune: false } }))];
  const { blockers } = await changedFleet({ web: [claim(), settings()] }, { apps, web: [settings()] }).plan();
  assert.deepEqual(rulesOf(blockers), ["deletes-data"]);

  const repointed = [app("mail", k.named("web"), k.policy({ automated: { prune: false } }))];
  assert.equal(
    (await changedFleet({ web: [claim()], mail: [settings()] }, { apps: repointed }).plan()).verdict,
    "passes",
  );
});

Deno.test("a project that moves into a root without a namespace is not missed", async () => {
  const project = { ...k.project(), metadata: { name: "shop" } };
  const team = [app("web", k.inProject)];
  const apps = [app("team", k.destination({ namespace: "argocd" }))];
  const fleet = changedFleet({ apps, team: [...team, project], web: [] }, { apps: [...apps, project], team });
  fleet.git("rm", "--quiet", "root.yaml");
  const { stdout } = await fleet.nyl(["plan", "apps/all.yaml", "--base", "HEAD", "-o", "json"]);
  assert.deepEqual(JSON.parse(stdout).blockers, []);
});
