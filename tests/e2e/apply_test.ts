import assert from "node:assert/strict";
import { failed, succeeded } from "../support/nyl.ts";
import { folder } from "../support/repo.ts";
import { runTool } from "../support/tools.ts";
import { startCluster } from "./support/cluster.ts";
import {
  account,
  deployment,
  editedKubeconfig,
  liveRelease,
  namespace,
  object,
  PART_OF,
  podSpec,
  secret,
  settings,
  spyOnKubectl,
  widgetCrd,
} from "./support/live.ts";
import { freePorts } from "./support/processes.ts";

const hook = (name, key, events) => settings(name, {}, { annotations: { [key]: events } });

Deno.test("nyl apply", async (t) => {
  await using cluster = await startCluster();
  const live = (name, options) => liveRelease(cluster, name, options);

  await t.step("creates the namespace, applies server-side as nyl, and says what changed where", async () => {
    const web = live("web").set(deployment("api"), settings("a", { n: "1" }));
    const first = await web.apply();
    assert.equal(first.stderr, `Cluster: e2e (${cluster.url})\n`);
    assert.equal(
      first.stdout,
      "added   Namespace web\nadded   ConfigMap web/a\nadded   Deployment web/api\n3 added, 0 changed, 0 unchanged.\n",
    );
    const { managedFields } = (await web.get("deployment", "api")).metadata;
    assert.deepEqual(managedFields.map(({ manager, operation }) => [manager, operation]), [["nyl", "Apply"]]);
    const second = await web.deploy([deployment("api"), settings("a", { n: "2" })]);
    assert.equal(second, "changed ConfigMap web/a\n0 added, 1 changed, 1 unchanged.\n");
  });

  await t.step("stores an ApplySet with the id that kubectl works out, and leaves another tool's alone", async () => {
    await cluster.apply([namespace("sets"), namespace("sets-2")]);
    const flags = ["apply", "--server-side", "--prune", "--applyset=configmap/nyl.sets", "-n", "sets", "-f", "-"];
    const env = { ...cluster.env, KUBECTL_APPLYSET: "true" };
    await runTool("kubectl", flags, { env, stdin: JSON.stringify(account("theirs")) });
    const sets = live("sets").set(deployment("api"), settings("far", {}, { namespace: "sets-2" }));
    const id = (await sets.record()).labels["applyset.kubernetes.io/id"];
    failed(await sets.apply(["--prune"]), /ConfigMap sets\/nyl.sets .* belongs to kubectl\/v/);
    assert.equal(await sets.get("deployment", "api"), undefined);

    await cluster.kubectl(["delete", "configmap", "nyl.sets", "-n", "sets"]);
    succeeded(await sets.apply());
    const { labels, annotations } = await sets.record();
    assert.deepEqual(labels, { "applyset.kubernetes.io/id": id });
    assert.match(annotations["applyset.kubernetes.io/tooling"], /^nyl\/v\d+\.\d+\.\d+$/);
    assert.equal(annotations["applyset.kubernetes.io/contains-group-kinds"], "ConfigMap,Deployment.apps");
    assert.equal(annotations["applyset.kubernetes.io/additional-namespaces"], "sets-2");
    assert.equal((await sets.get("deployment", "api")).metadata.labels[PART_OF], id);
  });

  await t.step("reads the documented format, and keeps what it does not know", async () => {
    const id = "applyset-ijuGyw6JAO1xqdyFg7-D81URca-VJcLLDGl1tcCybcU-v1";
    const annotations = {
      "applyset.kubernetes.io/tooling": "nyl/v0.1.0",
      "applyset.kubernetes.io/contains-group-kinds": "Gone.example.test,ServiceAccount",
      "applyset.kubernetes.io/additional-namespaces": "default",
    };
    const labels = { "applyset.kubernetes.io/id": id };
    await cluster.apply([
      namespace("shop"),
      settings("nyl.cart", { x: "y" }, { namespace: "shop", labels, annotations }),
    ]);
    const member = account("old", { namespace: "default", labels: { [PART_OF]: id } });
    await cluster.kubectl(["apply", "--server-side", "--field-manager=nyl", "-f", "-"], JSON.stringify(member));
    const cart = live("cart", { home: "shop" });
    assert.match(await cart.deploy([settings("a")], ["--prune"]), /^pruned {2}ServiceAccount default\/old$/m);
    assert.deepEqual((await cart.get("configmap", "nyl.cart")).data, { x: "y" });
  });

  await t.step("applies Namespaces and CRDs first, and lets the cluster say what has a namespace", async () => {
    const widget = object("order.test/v1", "Widget", "w", { spec: { size: "L" } });
    const objects = [
      widget,
      settings("a", {}, { namespace: "order-2" }),
      widgetCrd("order.test", { scope: "Cluster" }),
    ];
    await live("order").deploy([...objects, namespace("order-2"), namespace("order", { labels: { team: "x" } })]);
    assert.equal((await cluster.get("widgets.order.test", "w")).spec.size, "L");
    assert.equal((await cluster.get("namespace", "order")).metadata.labels.team, "x");
    assert.match(await live("order-3").deploy([object("order.test/v1", "Widget", "v")]), /^added {3}Widget v$/m);
  });

  await t.step("changes nothing in a dry run", async () => {
    const dry = live("dry");
    assert.match(await dry.deploy([settings("a")], ["--dry-run"]), /Dry run: 2 added/);
    assert.equal(await cluster.get("namespace", "dry"), undefined);
    await dry.deploy([settings("a"), account("b")]);
    const before = await cluster.kubectl(["get", "configmaps,serviceaccounts,secrets", "-n", "dry", "-o", "json"]);
    const output = await dry.deploy([settings("a", { n: "2" }), secret("c")], ["--dry-run", "--prune"]);
    assert.match(output, /pruned {2}ServiceAccount dry\/b\nDry run: 1 added, 1 changed, 0 unchanged, 1 pruned/);
    assert.equal(
      await cluster.kubectl(["get", "configmaps,serviceaccounts,secrets", "-n", "dry", "-o", "json"]),
      before,
    );
  });

  await t.step("takes a field from another manager only with --force-conflicts", async () => {
    await cluster.apply([namespace("clash"), settings("a", { n: "theirs" }, { namespace: "clash" })]);
    const clash = live("clash").set(settings("fine"), settings("a", { n: "ours" }));
    failed(await clash.apply(), /release.yaml:\d+: .* ConfigMap clash\/a: .*"kubectl": .data.n/, "--force-conflicts");
    assert.equal((await clash.get("configmap", "a")).data.n, "theirs");
    succeeded(await clash.apply(["--force-conflicts"]));
    assert.equal((await clash.get("configmap", "a")).data.n, "ours");
  });

  await t.step("names each object that the cluster refuses, also for an unknown field", async () => {
    const { stderr, code } = await live("typo").set(
      deployment("good"),
      deployment("bad", podSpec(), { replica: 2 }),
      deployment("worse", podSpec({}, { name: "Main" })),
    ).apply();
    assert.equal(code, 1);
    assert.match(stderr, /release.yaml:\d+: the cluster refuses Deployment typo\/bad: .*\.spec\.replica/);
    assert.match(stderr, /refuses Deployment typo\/worse: .*Invalid value: "Main"/);
    assert.doesNotMatch(stderr, /good/);
  });

  await t.step("reports all that is wrong with a file before it changes anything", async () => {
    const wrong = live("wrong").set(
      settings("fine"),
      object("v1", "ConfigMap", undefined, { metadata: { generateName: "x-" } }),
      object("apps/v1beta1", "Deployment", "old"),
      object("none.test/v1", "Sprocketry", "g"),
      settings("nyl.wrong"),
      settings("labelled", {}, { labels: { [PART_OF]: "x" } }),
      secret("number", { pin: 1234 }),
    );
    failed(
      await wrong.apply(),
      "only a generateName",
      /not serve Deployment in apps\/v1beta1\n\s+It has apps\/v1/,
      /not serve Sprocketry in none.test\/v1\n\s+Install its CRD/,
      "is where nyl records this release",
      `sets the label ${PART_OF}`,
      "stringData.pin must be text",
    );
    assert.equal(await cluster.get("namespace", "wrong"), undefined);
  });

  await t.step(
    "applies a sync hook only when told to, any other never, and prunes none for being skipped",
    async () => {
      const hooks = live("hooks").set(
        hook("migrate", "helm.sh/hook", "pre-install, pre-upgrade"),
        hook("notify", "argocd.argoproj.io/hook", "PostSync"),
        hook("test", "helm.sh/hook", "test"),
        hook("wipe", "helm.sh/hook", "pre-delete"),
        hook("plain", "helm.sh/hook", "crd-install"),
        object("batch/v1", "Job", undefined, {
          metadata: { generateName: "alert-", annotations: { "argocd.argoproj.io/hook": "SyncFail" } },
        }),
      );
      failed(await hooks.apply(), "hooks/migrate is a hook (pre-install,pre-upgrade)", "hooks/notify", "--hooks skip");
      assert.equal(await cluster.get("namespace", "hooks"), undefined);
      const { stderr } = await hooks.apply(["--hooks", "skip"]);
      assert.equal(stderr.match(/^Skipping the hook/gm).length, 5);
      assert.deepEqual(await hooks.names("configmaps"), ["plain"]);
      succeeded(await hooks.apply(["--hooks", "apply"]));
      succeeded(await hooks.apply(["--hooks", "skip", "--prune"]));
      assert.deepEqual(await hooks.names("configmaps"), ["migrate", "notify", "plain"]);
    },
  );

  await t.step("refuses an object that is being deleted", async () => {
    const dying = live("dying");
    await dying.deploy([settings("a", {}, { finalizers: ["example.test/hold"] })]);
    await cluster.kubectl(["delete", "configmap", "a", "-n", "dying", "--wait=false"]);
    failed(await dying.apply(), "ConfigMap dying/a is being deleted");
  });

  await t.step("removes a key that left stringData, and keeps a large integer exact", async () => {
    const keys = live("keys");
    await keys.deploy([secret("s", { a: "1", b: "2" })]);
    const patient = JSON.stringify(deployment("d", podSpec({ terminationGracePeriodSeconds: 7 })));
    await keys.deploy([secret("s", { a: "ü" }), patient.replace(":7", ":9007199254740992")]);
    assert.deepEqual((await keys.get("secret", "s")).data, { a: "w7w=" });
    assert.match(await keys.deploy([patient.replace(":7", ":9007199254740993")]), /^changed Deployment/);
  });

  await t.step("applies a file without a NylRelease in the context's namespace, and prunes nothing", async () => {
    await cluster.apply([namespace("loose")]);
    const dir = folder({ "a.yaml": [settings("a"), settings("b")] });
    const env = { ...cluster.env, KUBECONFIG: cluster.kubeconfigFor("loose") };
    succeeded(await dir.nyl(["apply", "a.yaml"], { env }));
    const second = await dir.nyl(["apply", "-", "--prune"], { env, stdin: JSON.stringify(settings("a")) });
    assert.match(second.stderr, /no NylRelease, so nothing is pruned/);
    const found = await cluster.list("configmaps", "loose");
    assert.deepEqual(found.map(({ metadata }) => [metadata.name, metadata.labels]), [["a", undefined], [
      "b",
      undefined,
    ]]);
  });

  await t.step("in a pod with no kubeconfig, takes the namespace that kubectl takes", async () => {
    const { clusters: [{ cluster: server }], users } = JSON.parse(Deno.readTextFileSync(cluster.kubeconfig));
    const pod = folder({
      "serviceaccount/token": users[0].user.token,
      "serviceaccount/ca.crt": Deno.readTextFileSync(server["certificate-authority"]),
      "serviceaccount/namespace": "mounted",
      "ours.yaml": settings("ours"),
      "theirs.yaml": settings("theirs"),
    });
    const mount = "mount -t tmpfs none /var/run && mkdir /var/run/secrets && ln -s $PWD /var/run/secrets/kubernetes.io";
    const wrapper = ["unshare", "--mount", "sh", "-c", `${mount} && kubectl create -f theirs.yaml && exec "$@"`, "sh"];
    const { hostname, port } = new URL(cluster.url);
    const inPod = { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };
    for (const [home, POD_NAMESPACE] of [["mounted"], ["named", "named"]]) {
      await cluster.apply([namespace(home)]);
      succeeded(await pod.nyl(["apply", "ours.yaml"], { wrapper, env: { ...inPod, POD_NAMESPACE } }));
      assert.deepEqual(await live(home).names("configmaps"), ["ours", "theirs"]);
    }
  });

  await t.step("talks only to the chosen context, which a profile may pin", async () => {
    const KUBECONFIG = editedKubeconfig(cluster, (config) => {
      config.clusters.push({ name: "closed", cluster: { server: `https://127.0.0.1:${freePorts(1)[0]}` } });
      config.contexts.push({ name: "closed", context: { cluster: "closed", user: "admin" } });
      config["current-context"] = "closed";
    });
    const files = { "nyl.toml": '[profile.default]\n[profile.live.kubernetes]\ncontext = "e2e"\n' };
    const pinned = live("pinned", { files, env: { KUBECONFIG } }).set(settings("a"), settings("b"));
    failed(await pinned.apply(), "Cluster: closed", "cannot reach the cluster");
    failed(await pinned.apply(["--context", "absent"]), "absent");
    failed(await pinned.apply(["-p", "live", "--context", "closed"]), 'is for the context "e2e", not "closed"');
    const unset = editedKubeconfig(cluster, (config) => delete config["current-context"]);
    failed(await pinned.apply([], { env: { KUBECONFIG: unset } }), "no current context");
    succeeded(await pinned.apply(["-p", "live"]));
    await pinned.deploy([settings("a")], ["--context", "e2e", "--prune"]);
    assert.deepEqual(await pinned.names("configmaps"), ["a"]);
  });

  await t.step("needs no rights outside the release's namespaces", async () => {
    const homes = ["tenant", "tenant-2", "tenant-3"];
    await cluster.apply(homes.flatMap((name) => [
      namespace(name),
      object("rbac.authorization.k8s.io/v1", "Role", "all", {
        metadata: { namespace: name },
        rules: [{ apiGroups: ["", "apps", "batch"], resources: ["*"], verbs: ["*"] }],
      }),
      object("rbac.authorization.k8s.io/v1", "RoleBinding", "all", {
        metadata: { namespace: name },
        roleRef: { kind: "Role", name: "all" },
        subjects: [{ kind: "User", name: "tenant" }],
      }),
    ]));
    const KUBECONFIG = editedKubeconfig(cluster, (config) => config.users[0].user.as = "tenant");
    const tenant = live("tenant", { env: { KUBECONFIG } });
    const objects = homes.map((name) => settings("a", {}, { namespace: name }));
    await tenant.deploy(objects, ["--dry-run"]);
    await tenant.deploy(objects);
    assert.match(await tenant.deploy(objects.slice(0, 2), ["--prune"]), /^pruned {2}ConfigMap tenant-3\/a$/m);
  });

  await t.step("shows charts the cluster's version and APIs, unless flags say otherwise", async () => {
    const has = (api) => `'{{ .Capabilities.APIVersions.Has "${api}" }}'`;
    const files = {
      "chart/Chart.yaml": { apiVersion: "v2", name: "probe", version: "1.0.0" },
      "chart/templates/a.yaml": `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: seen}\ndata:
  version: {{ .Capabilities.KubeVersion.Version }}
  custom: ${has("order.test/v1/Widget")}
  older: ${has("autoscaling/v1/HorizontalPodAutoscaler")}\n`,
    };
    const chart = object("nyl.niklasrosenstein.github.com/v1", "HelmChart", "c", {
      spec: { chart: { name: "./chart" } },
    });
    const probe = live("probe", { files });
    await probe.deploy([chart]);
    const { gitVersion } = await cluster.api("/version");
    assert.deepEqual((await probe.get("configmap", "seen")).data, {
      version: gitVersion,
      custom: "true",
      older: "true",
    });
    await probe.deploy([chart], ["--kube-version", "1.29.0"]);
    assert.deepEqual((await probe.get("configmap", "seen")).data, {
      version: "v1.29.0",
      custom: "true",
      older: "true",
    });
  });

  await t.step("calls kubectl no more often to apply more objects", async () => {
    const callsFor = async (count) => {
      const spy = spyOnKubectl();
      const many = live(`many-${count}`, { env: spy.env });
      await many.deploy(Array.from({ length: count }, (_, index) => settings(`c${index}`)));
      assert.equal((await many.names("configmaps")).length, count);
      return spy.calls().length;
    };
    assert.equal(await callsFor(160), await callsFor(240));
  });

  await t.step("goes on while an API server is down, but never takes its objects for absent", async () => {
    await cluster.apply([object("apiregistration.k8s.io/v1", "APIService", "v1.down.test", {
      spec: {
        group: "down.test",
        version: "v1",
        groupPriorityMinimum: 100,
        versionPriority: 100,
        service: { namespace: "default", name: "absent" },
      },
    })]);
    await cluster.waitFor(
      "the API to be listed",
      async () => JSON.stringify(await cluster.api("/apis")).includes("down."),
    );
    const down = live("down");
    await down.deploy([settings("a"), namespace("down-2")]);
    const { code, stderr } = await down.set(settings("a")).apply(["--prune", "--yes"]);
    assert.equal(code, 1);
    assert.match(stderr, /cannot list the kinds of down.test\/v1/);
    assert.equal((await cluster.get("namespace", "down-2")).status.phase, "Active");
    assert.match(await down.deploy([settings("a")]), /Namespace down-2/);
    const recorded = "applyset.kubernetes.io/contains-group-kinds=Thing.down.test";
    await cluster.kubectl(["annotate", "--overwrite", "configmap", "nyl.down", "-n", "down", recorded]);
    failed(await down.apply(), "cannot list the kinds of down.test/v1");
  });
});
