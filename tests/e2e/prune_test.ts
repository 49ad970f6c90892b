import assert from "node:assert/strict";
import { nylCommand, succeeded } from "../support/nyl.ts";
import { folder } from "../support/repo.ts";
import { storedApplySet } from "../support/stored.ts";
import { runTool } from "../support/tools.ts";
import { installArgoCdCrds } from "./support/argocd_objects.ts";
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

const claim = (name) =>
  object("v1", "PersistentVolumeClaim", name, {
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  });
const application = (name, project, finalizers) =>
  object("argoproj.io/v1alpha1", "Application", name, { metadata: { finalizers }, spec: { project, destination: {} } });
const reading = (name, optional) => podSpec({}, { envFrom: [{ configMapRef: { name, optional } }] });
const inNamespace = (name, it, metadata) => ({ ...it, metadata: { ...it.metadata, namespace: name, ...metadata } });
const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => (
  { ownerReferences: [{ apiVersion, kind, name, uid, controller: true }] }
);
const CASCADE = "resources-finalizer.argocd.argoproj.io";

/** Asserts status 1 and each pattern on standard error. Part of the work may be done, and on standard output. */
function stopped({ code, stdout, stderr }, ...patterns) {
  assert.equal(code, 1, stdout + stderr);
  for (const pattern of patterns) assert.match(stderr, pattern);
}

Deno.test("nyl apply --prune", async (t) => {
  await using cluster = await startCluster();
  const live = (name, options) => liveRelease(cluster, name, options);

  await t.step("only lists what would go until it is asked, and then narrows the record", async () => {
    const web = live("web");
    await web.deploy([settings("a"), account("b")]);
    assert.match(
      await web.deploy([settings("a")]),
      /^stale {3}ServiceAccount web\/b \(no longer rendered; see --prune\)$/m,
    );
    assert.deepEqual([await web.names("serviceaccounts"), await web.recordedKinds()], [
      ["b"],
      "ConfigMap,ServiceAccount",
    ]);
    succeeded(await web.apply(["--prune"]));
    assert.deepEqual([await web.names("serviceaccounts"), await web.recordedKinds()], [[], "ConfigMap"]);
  });

  await t.step("prunes what the first release of nyl applied", async () => {
    await cluster.apply([namespace("stored")]);
    for (const { metadata: { uid: _uid, resourceVersion: _version, ...metadata }, ...rest } of storedApplySet()) {
      const { managedFields: [{ operation }], ...given } = metadata;
      const verb = operation === "Apply" ? ["apply", "--server-side"] : ["create"];
      await cluster.kubectl([...verb, "--field-manager=nyl", "-f", "-"], JSON.stringify({ ...rest, metadata: given }));
    }
    const output = await live("cart", { home: "stored" }).deploy([settings("kept")], ["--prune"]);
    assert.deepEqual(output.split("\n").slice(0, -1).sort(), [
      "0 added, 0 changed, 1 unchanged, 2 pruned.",
      "pruned  ClusterRole cart",
      "pruned  ServiceAccount default/elsewhere",
    ]);
  });

  await t.step("deletes a cluster-scoped object whose name needs escaping", async () => {
    const roles = live("roles");
    await roles.deploy([settings("a"), object("rbac.authorization.k8s.io/v1", "ClusterRole", "team:a b?c#d")]);
    await roles.deploy([settings("a")], ["--prune"]);
    assert.doesNotMatch(await cluster.kubectl(["get", "clusterroles", "-o", "name"]), /team:/);
  });

  await t.step("prunes one object or many, though the user's kuberc makes kubectl ask first", async () => {
    const kuberc = {
      apiVersion: "kubectl.config.k8s.io/v1beta1",
      kind: "Preference",
      defaults: [{ command: "delete", options: [{ name: "interactive", default: "true" }] }],
    };
    const wary = live("wary", { env: { HOME: folder({ ".kube/kuberc": kuberc }).dir } });
    await wary.deploy([settings("a"), ...Array.from({ length: 10 }, (_, index) => account(`a${index}`))]);
    await wary.deploy([settings("a")], ["--prune"]);
    assert.deepEqual(await wary.names("serviceaccounts"), []);
  });

  await t.step("takes a changed apiVersion for the same object", async () => {
    const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "api" };
    const scaler = (version) =>
      object(`autoscaling/${version}`, "HorizontalPodAutoscaler", "s", { spec: { scaleTargetRef, maxReplicas: 3 } });
    const hpa = live("hpa");
    await hpa.deploy([scaler("v1")]);
    const { uid } = (await hpa.get("hpa", "s")).metadata;
    assert.doesNotMatch(await hpa.deploy([scaler("v2")], ["--prune"]), /pruned|added {3}/);
    assert.equal((await hpa.get("hpa", "s")).metadata.uid, uid);
  });

  await t.step("never prunes with a kind filter, nor forgets what was filtered out", async () => {
    const some = live("some");
    await some.deploy([settings("a"), account("b"), secret("c")]);
    some.set(settings("a", { n: "2" }), account("b"));
    assert.equal((await some.apply(["--prune", "--only-kind", "ConfigMap"])).code, 2);
    assert.equal(
      succeeded(await some.apply(["--exclude-kind", "ServiceAccount"])),
      "changed ConfigMap some/a\n0 added, 1 changed, 0 unchanged.\n",
    );
    assert.equal(await some.recordedKinds(), "ConfigMap,Secret,ServiceAccount");
  });

  await t.step("prunes nothing for an empty render without --allow-empty", async () => {
    const empty = live("empty");
    await empty.deploy([account("a")]);
    stopped(await empty.set().apply(["--prune", "--yes"]), /--allow-empty/);
    assert.deepEqual(await empty.names("serviceaccounts"), ["a"]);
    succeeded(await empty.apply(["--prune", "--allow-empty"]));
    assert.deepEqual(await empty.names("serviceaccounts"), []);
  });

  await t.step("spares what moved, lost its label, copied the label, has a controller or asks to be kept", async () => {
    const [from, to] = [live("from"), live("to", { home: "from" })];
    await from.deploy([
      ...["a", "moved", "unlabelled", "adopted", "gone"].map((name) => settings(name)),
      settings("argo", {}, { annotations: { "argocd.argoproj.io/sync-options": "Validate=false, Prune=false" } }),
      settings("helm", {}, { annotations: { "helm.sh/resource-policy": "keep" } }),
      namespace("from"),
    ]);
    assert.match((await to.set(settings("moved")).apply()).stderr, /from\/moved leaves another release/);
    await cluster.kubectl(["label", "configmap", "unlabelled", "-n", "from", "applyset.kubernetes.io/part-of-"]);
    const original = await from.get("configmap", "a");
    await cluster.apply([
      settings("copy", {}, { namespace: "from", labels: original.metadata.labels }),
      inNamespace("from", object("v1", "ConfigMap", "adopted"), ownedBy(original)),
    ]);
    const output = await from.deploy([settings("a")], ["--prune", "--yes"]);
    assert.match(output, /^kept {4}ConfigMap from\/argo \(it has Prune=false\)$/m);
    assert.match(output, /^kept {4}Namespace from \(it is the release's own namespace\)$/m);
    assert.deepEqual(await from.names("configmaps"), ["a", "adopted", "argo", "copy", "helm", "moved", "unlabelled"]);
  });

  await t.step("keeps what a live pod spec needs, names the referrer, and prunes the rest", async () => {
    const used = live("used");
    const names = ["needed", "optional", "history", "finished", "together"];
    const pod = podSpec({ serviceAccountName: "robot", volumes: [{ name: "v", secret: { secretName: "key" } }] });
    const leaving = deployment("leaving", reading("together"));
    await used.deploy([...names.map((it) => settings(it)), account("robot"), secret("key"), leaving]);
    const owner = ownedBy(await used.get("deployment", "leaving"));
    const replicaSet = (name, replicas, metadata) =>
      inNamespace("used", { ...deployment(name, reading(name), { replicas }), kind: "ReplicaSet" }, metadata);
    await cluster.apply([
      inNamespace("used", deployment("foreign", reading("needed"))),
      inNamespace("used", deployment("relaxed", reading("optional", true))),
      inNamespace("used", object("v1", "Pod", "done", { spec: reading("finished") })),
      replicaSet("together", 1, owner),
    ]);
    await cluster.apply([replicaSet("history", 0, ownedBy(await used.get("deployment", "foreign")))]);
    const patch = ["--subresource=status", "--type=merge", "-p", '{"status":{"phase":"Succeeded"}}'];
    await cluster.kubectl(["patch", "pod", "done", "-n", "used", ...patch]);

    stopped(
      await used.set(deployment("own", pod)).apply(["--prune"]),
      /ConfigMap used\/needed: Deployment used\/foreign refers to it in .*containers\[0\].envFrom\[0\].configMapRef/,
      /ServiceAccount used\/robot: Deployment used\/own/,
      /Secret used\/key: Deployment used\/own/,
    );
    assert.deepEqual(await used.names("configmaps"), ["needed"]);
    assert.equal(await used.recordedKinds(), "ConfigMap,Deployment.apps,Secret,ServiceAccount");
  });

  await t.step("keeps a Namespace or CRD that would take others' objects along, even with --yes", async () => {
    const base = live("base");
    const widget = (name, home) => inNamespace(home, object("base.test/v1", "Widget", name));
    const own = [settings("own", {}, { namespace: "base-2" }), widget("own", "base-2")];
    await base.deploy([settings("a"), namespace("base-2"), widgetCrd("base.test"), ...own]);
    await cluster.apply([
      widget("foreign", "default"),
      inNamespace("base-2", secret("foreign")),
      inNamespace("base-2", account("default")),
    ]);
    stopped(
      await base.set(settings("a")).apply(["--prune", "--yes"]),
      /Namespace base-2: Secret base-2\/foreign refers to it in metadata.namespace\n/,
      /CustomResourceDefinition widgets.base.test: Widget default\/foreign/,
    );
    await cluster.kubectl(["delete", "widgets.base.test", "foreign"]);
    await cluster.kubectl(["delete", "secret", "foreign", "-n", "base-2"]);
    stopped(await base.apply(["--prune"]), /Namespace base-2: .* needs --yes/, /widgets.base.test: .* needs --yes/);
    assert.match(succeeded(await base.apply(["--prune", "--yes"])), /2 pruned/);
    assert.equal((await cluster.get("namespace", "base-2")).status.phase, "Terminating");
  });

  await t.step("keeps a CRD whose objects cannot be listed", async () => {
    const [hidden, crd] = [live("hidden"), widgetCrd("hidden.test")];
    crd.spec.versions[0].served = false;
    await hidden.deploy([settings("a"), crd]);
    stopped(await hidden.set(settings("a")).apply(["--prune", "--yes"]), /widgets.hidden.test: it serves no version/);
  });

  await t.step("asks on a terminal before a volume claim goes", async () => {
    const data = live("data");
    await data.deploy([settings("a"), claim("disk")]);
    stopped(await data.set(settings("a")).apply(["--prune"], { stdin: "y\n" }), /data\/disk: .* needs --yes/);
    const command = `${nylCommand.map((word) => `'${word}'`).join(" ")} apply release.yaml --prune`;
    const answer = (stdin) =>
      runTool("script", ["-qc", `${command}; echo status $?`, "/dev/null"], {
        cwd: data.dir.dir,
        env: cluster.env,
        stdin,
      });
    assert.match(await answer("\n"), /data\/disk: its data may go too\s+Delete them\? \[y\/N\][^]*status 1/);
    assert.deepEqual(await data.names("persistentvolumeclaims"), ["disk"]);

    const terminal = new Deno.Command("script", {
      args: ["-qec", `exec ${command}`, "/dev/null"],
      cwd: data.dir.dir,
      env: cluster.env,
      stdin: "piped",
      stdout: "piped",
    }).spawn();
    const keys = terminal.stdin.getWriter();
    for await (const text of terminal.stdout.pipeThrough(new TextDecoderStream())) {
      if (text.includes("[y/N]")) await keys.write(new TextEncoder().encode("\x03"));
    }
    assert.equal((await terminal.status).code, 130, "Ctrl-C ends it with no Enter");
    await keys.close();
    assert.deepEqual(await data.names("persistentvolumeclaims"), ["disk"]);

    assert.match(await answer("y\n"), /status 0/);
    assert.deepEqual(await data.names("persistentvolumeclaims"), []);
  });

  await t.step("needs --yes for a cascading Application, and deletes its project only once it is gone", async () => {
    await installArgoCdCrds(cluster);
    const argo = live("argo");
    const project = object("argoproj.io/v1alpha1", "AppProject", "team", { spec: {} });
    await argo.deploy([settings("a"), project, application("plain", "team"), application("deep", "team", [CASCADE])]);
    stopped(await argo.set(settings("a")).apply(["--prune"]), /argo\/deep: .* needs --yes/, /AppProject argo\/team/);
    assert.equal(await argo.get("application", "plain"), undefined);

    const pruning = argo.apply(["--prune", "--yes"]);
    await cluster.waitFor(
      "the deletion",
      async () => (await argo.get("application", "deep")).metadata.deletionTimestamp,
    );
    assert.ok(await argo.get("appproject", "team"));
    const patch = ["--type=merge", "-p", '{"metadata":{"finalizers":null}}'];
    await cluster.kubectl(["patch", "application", "deep", "-n", "argo", ...patch]);
    assert.match(succeeded(await pruning), /pruned {2}AppProject argo\/team/);
  });

  await t.step("needs --yes for Prune=confirm, an ApplicationSet, a volume and a StatefulSet's claims", async () => {
    const risky = live("risky");
    const stateful = (name, whenDeleted) => (
      { ...deployment(name, podSpec(), { persistentVolumeClaimRetentionPolicy: { whenDeleted } }), kind: "StatefulSet" }
    );
    const template = { metadata: {}, spec: { project: "default", destination: {} } };
    const volume = { accessModes: ["ReadWriteOnce"], capacity: { storage: "1Gi" }, hostPath: { path: "/data" } };
    await risky.deploy([
      settings("a"),
      settings("asks", {}, { annotations: { "argocd.argoproj.io/sync-options": "Prune=confirm" } }),
      object("argoproj.io/v1alpha1", "ApplicationSet", "set", { spec: { generators: [], template } }),
      object("v1", "PersistentVolume", "disk", { spec: volume }),
      stateful("deleting", "Delete"),
      stateful("retaining", "Retain"),
    ]);
    const refused = await risky.set(settings("a")).apply(["--prune"]);
    stopped(
      refused,
      /risky\/asks: it has Prune=confirm, which needs --yes/,
      /ApplicationSet risky\/set: its Applications go too/,
      /PersistentVolume disk: its data may go too/,
      /StatefulSet risky\/deleting: its volume claims go too/,
    );
    assert.deepEqual(refused.stdout.match(/^pruned.*/gm), ["pruned  StatefulSet risky/retaining"]);
    assert.match(succeeded(await risky.apply(["--prune", "--yes"])), /4 pruned/);
  });

  await t.step("prunes nothing after a refusal, and the next apply finds what both left", async () => {
    const half = live("half");
    await half.deploy([settings("a"), account("first")]);
    const broken = deployment("broken", podSpec({}, { name: "Main" }));
    stopped(await half.set(settings("a"), secret("second"), broken).apply(["--prune"]), /refuses Deployment/);
    assert.deepEqual([await half.names("serviceaccounts"), await half.names("secrets")], [["first"], ["second"]]);
    await half.deploy([settings("a")], ["--prune"]);
    assert.deepEqual([await half.names("serviceaccounts"), await half.names("secrets")], [[], []]);
  });

  await t.step("loses track of nothing when it is killed before any of its writes", async () => {
    const killed = live("killed");
    const elsewhere = { namespace: "default" };
    const [old, next] = [[account("old")], [
      secret("new"),
      object("v1", "PodTemplate", "new", { metadata: elsewhere, template: { spec: podSpec() } }),
    ]];
    await killed.deploy(old);
    let kills = 0;
    for (
      let run;
      (run = await killed.set(...next).applyUntil(" (create|replace|apply|delete) ", ["--prune"], kills + 1));
    ) {
      await run.kill();
      kills++;
      await killed.deploy(old, ["--prune"]);
      const templates = (await cluster.api("/api/v1/podtemplates")).items;
      assert.deepEqual([await killed.names("serviceaccounts"), await killed.names("secrets"), templates], [
        ["old"],
        [],
        [],
      ]);
    }
    assert.equal(kills, 7);
  });

  await t.step("does not delete an object that another release took a moment before", async () => {
    const [slow, quick] = [live("slow"), live("quick", { home: "slow" })];
    await slow.deploy([settings("a"), account("wanted")]);
    const run = await slow.set(settings("a")).applyUntil(" delete ", ["--prune"]);
    await quick.deploy([account("wanted")]);
    stopped(await run.resume(), /cannot prune ServiceAccount slow\/wanted/);
    assert.deepEqual(await slow.names("serviceaccounts"), ["wanted"]);
    assert.equal(await slow.recordedKinds(), "ConfigMap,ServiceAccount");
    succeeded(await slow.apply(["--prune"]));
  });

  await t.step("deletes none of a dozen objects that were replaced a moment before", async () => {
    const many = live("many");
    const accounts = Array.from({ length: 12 }, (_, index) => account(`a${index}`));
    await many.deploy([settings("a"), ...accounts]);
    const run = await many.set(settings("a")).applyUntil(" delete ", ["--prune"], 1, { andLater: true });
    await cluster.kubectl(["delete", "serviceaccounts", "--all", "-n", "many"]);
    await cluster.apply(accounts.map((it) => inNamespace("many", it)));
    const result = await run.resume();
    assert.equal((await many.names("serviceaccounts")).length, 12);
    stopped(result, /cannot prune ServiceAccount many\/a11: another object has taken its name/);
  });

  await t.step("deletes an object that was merely updated a moment before, unless it is now to be kept", async () => {
    const busy = live("busy");
    await busy.deploy([settings("a"), account("updated"), account("kept")]);
    const run = await busy.set(settings("a")).applyUntil(" delete ", ["--prune"], 1, { andLater: true });
    await cluster.kubectl(["annotate", "serviceaccount", "updated", "-n", "busy", "seen=1"]);
    await cluster.kubectl(["annotate", "serviceaccount", "kept", "-n", "busy", "helm.sh/resource-policy=keep"]);
    stopped(await run.resume(), /cannot prune ServiceAccount busy\/kept: it has helm/);
    assert.deepEqual(await busy.names("serviceaccounts"), ["kept"]);
  });

  await t.step("notices a second apply of the release, prunes nothing, and mends the record", async () => {
    const [one, two] = [live("twice"), live("twice")];
    await one.deploy([settings("a"), settings("b")]);
    const early = await one.set(settings("never")).applyUntil(" replace ");
    await two.deploy([settings("a"), settings("b")]);
    stopped(await early.resume(), /ran at the same time, so this one changed nothing/);

    const late = await one.set(settings("a"), secret("late")).applyUntil(" apply ", ["--prune"]);
    await two.deploy([settings("a"), settings("b")], ["--prune"]);
    stopped(await late.resume(), /another apply of this release ran at the same time/);
    assert.deepEqual([await one.names("configmaps"), await one.names("secrets")], [["a", "b"], ["late"]]);
    succeeded(await two.apply(["--prune"]));
    assert.deepEqual(await one.names("secrets"), []);
  });
});
