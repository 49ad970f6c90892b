import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { remoteManifest } from "../../support/charts.ts";
import { failed, nylCommand } from "../../support/nyl.ts";
import { configMap, names, repo, yaml } from "../../support/repo.ts";
import { sha256 } from "../../support/servers/chart_package.ts";
import { hugeBody, redirect, stalledBody, startFileServer } from "../../support/servers/file_server.ts";
import { needs, needsAll, needsLinux, runTool } from "../../support/tools.ts";

Deno.test("a manifest is fetched in every run, through redirects, and is no template", needs("openssl"), async () => {
  await using server = await startFileServer({
    "/latest": redirect("/a.yaml"),
    "/a.yaml": configMap("one", "x: '{{ x }}'"),
  });
  const [fleet, { env }] = [repo({ "r.yaml": remoteManifest(`${server.url}/latest`) }), server];
  assert.deepEqual((await fleet.render("r.yaml", { env }))[0].data, { x: "{{ x }}" });
  server.routes["/a.yaml"] = yaml(configMap("two"), remoteManifest(`${server.url}/b.yaml`));
  server.routes["/b.yaml"] = configMap("three").replaceAll("\n", "\r\n");
  assert.deepEqual(names(await fleet.render("r.yaml", { env })), ["two", "three"]);
  failed(
    await fleet.nyl(["render", "r.yaml", "--offline"], { env }),
    `${server.url}/latest is neither vendored nor cached`,
  );
});

Deno.test("a private CA is trusted once NODE_EXTRA_CA_CERTS names it", needs("openssl"), async () => {
  await using server = await startFileServer({ "/a.yaml": configMap("one") });
  const fleet = repo({ "r.yaml": remoteManifest(`${server.url}/a.yaml`) });
  failed(await fleet.nyl(["render", "r.yaml"]), "cannot fetch", "NODE_EXTRA_CA_CERTS");
  const env = { NODE_EXTRA_CA_CERTS: server.caFile };
  assert.deepEqual(names(await fleet.render("r.yaml", { env })), ["one"]);
});

Deno.test("a pinned manifest is checked, and then needs no server", needs("openssl"), async () => {
  await using server = await startFileServer({ "/a.yaml": configMap("other") });
  const pin = sha256(configMap("one"));
  const [fleet, { env }] = [repo({ "r.yaml": remoteManifest(`${server.url}/a.yaml`, { sha256: pin }) }), server];
  failed(await fleet.nyl(["render", "r.yaml"], { env }), `${sha256(configMap("other"))}, but spec.sha256 is ${pin}`);
  server.routes["/a.yaml"] = configMap("one");
  await fleet.render("r.yaml", { env });
  await server.down();
  assert.deepEqual(names(await fleet.render("r.yaml", { env })), ["one"]);
});

Deno.test("overrideNamespace moves objects and the subjects of bindings", needs("openssl"), async () => {
  const binding = (namespace, account) => ({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRoleBinding",
    metadata: { name: "b" },
    subjects: [{ kind: "ServiceAccount", name: "s", ...account }, { kind: "Group", name: "g" }, {
      kind: "User",
      namespace,
    }],
  });
  const map = (name, namespace) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name, ...namespace && { namespace } },
  });
  await using server = await startFileServer({ "/a.yaml": yaml(map("a", "old"), map("b"), binding("old")) });
  const fleet = repo({
    "r.yaml": remoteManifest(`${server.url}/a.yaml`, { namespace: "new", overrideNamespace: true }),
  });
  assert.deepEqual(await fleet.render("r.yaml", { env: server.env }), [
    ...[map("a", "new"), map("b", "new"), binding("new", { namespace: "new" })],
  ]);
});

Deno.test("whatever is not a whole manifest over HTTPS is refused", needs("openssl"), async () => {
  await using plain = await startFileServer({ "/a.yaml": configMap("one") }, { tls: false });
  const cases = {
    "/downgrade": [redirect(`${plain.url}/a.yaml`), "which is not HTTPS"],
    "/loop": [redirect("/loop"), "redirects more than 10 times"],
    "/missing": [undefined, "answers with status 404"],
    "/partial": [() => new Response(configMap("one"), { status: 206 }), "answers with status 206"],
    "/endless": [hugeBody(Infinity), "larger than the limit of 30 MiB"],
    "/empty": ["# Nothing\n", "/empty holds no resources"],
    "/page": ["<html>Sign in</html>", "not a Kubernetes resource"],
    "/binary": [new Uint8Array([0xff, 0xfe, 0]), "/binary is not UTF-8 text"],
  };
  await using server = await startFileServer({
    ...Object.fromEntries(Object.entries(cases).map(([path, [route]]) => [path, route])),
    "/stalled": stalledBody(configMap("one")),
  });
  const fleet = repo({
    "r.yaml": [
      ...Object.keys(cases).map((path) => remoteManifest(server.url + path)),
      remoteManifest(`${plain.url}/a.yaml`),
      remoteManifest(`${server.url}/empty`, { overrideNamespace: true }),
    ],
    "stalled.yaml": remoteManifest(`${server.url}/stalled`),
  });
  const expected = [
    ...Object.values(cases).map((it) => it[1]),
    "must be an https:// URL",
    "needs a metadata.namespace",
  ];
  failed(await fleet.nyl(["render", "r.yaml"], { env: server.env }), ...expected);
  failed(
    await fleet.nyl(["render", "stalled.yaml"], { env: { ...server.env, NYL_FETCH_TIMEOUT: "0.5" } }),
    "within 0.5 s",
  );
  assert.deepEqual(plain.requests, []);
});

Deno.test("a compressed manifest counts only if its stream is whole", needs("openssl"), async () => {
  const text = (...list) => yaml(...list.map((name) => configMap(name)));
  const whole = gzipSync(text("a", "b", "c", "d"), { level: 0 });
  const gzipped = (bytes) => () => new Response(bytes, { headers: { "content-encoding": "gzip" } });
  const cut = whole.subarray(0, whole.indexOf("name: b") + "name: b\n".length);
  await using server = await startFileServer({ "/a.yaml": gzipped(cut) });
  const [fleet, { env }] = [repo({ "r.yaml": remoteManifest(`${server.url}/a.yaml`) }), server];
  failed(await fleet.nyl(["render", "r.yaml"], { env }), "cannot fetch", "cut short");
  server.routes["/a.yaml"] = gzipped(whole);
  assert.deepEqual(names(await fleet.render("r.yaml", { env })), ["a", "b", "c", "d"]);
});

const needsTerminal = needsAll(needsLinux, needs("openssl", "script"));

Deno.test("a slow download shows progress on a terminal only", needsTerminal, async () => {
  const slow = () => new Promise((resolve) => setTimeout(() => resolve(new Response(configMap("one"))), 900));
  await using server = await startFileServer({ "/a.yaml": slow });
  const fleet = repo({ "r.yaml": remoteManifest(`${server.url}/a.yaml`) });
  const command = [...nylCommand, "render", "r.yaml", "--no-cache"].map((word) => `'${word}'`).join(" ");
  const [onTerminal, piped] = await Promise.all([
    runTool("script", ["--quiet", "--return", "--command", command, "/dev/null"], { cwd: fleet.dir, env: server.env }),
    fleet.nyl(["render", "r.yaml"], { env: server.env }),
  ]);
  assert.match(onTerminal, /\d s: 0\.0 MiB of https:/);
  assert.deepEqual([piped.code, piped.stderr], [0, ""]);
});
