import assert from "node:assert/strict";
import { failed, nyl, spawnNyl, succeeded } from "../../support/nyl.ts";
import { configMap, folder, generator, names, release, repo, yaml } from "../../support/repo.ts";
import { needsLinux } from "../../support/tools.ts";

const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "key" } };
const mixed = folder({ "app.yaml": [configMap("first"), release("web"), secret, configMap("last")] });
const many = yaml(...Array.from({ length: 5000 }, (_, index) => configMap(`map-${index}`)));

Deno.test("resources pass through in order, without the NylRelease", async () => {
  assert.equal(succeeded(await mixed.nyl(["render", "app.yaml"])), yaml(configMap("first"), secret, configMap("last")));
});

Deno.test("a generator is replaced by its Applications where it stands", async () => {
  const fleet = repo({ "root.yaml": [configMap("before"), generator(), secret], "apps/web.yaml": release("web") });
  assert.deepEqual(names(await fleet.render("root.yaml")), ["before", "web", "key"]);
});

Deno.test("- reads standard input, and -o json prints one List", async () => {
  const output = succeeded(await mixed.nyl(["render", "-", "-o", "json"], { stdin: yaml(secret) }));
  assert.deepEqual(JSON.parse(output), { apiVersion: "v1", kind: "List", items: [secret] });
});

Deno.test("kind filters take lists and API versions, in any case", async () => {
  const kept = async (...args) => names(await mixed.render("app.yaml", { args }));
  assert.deepEqual(await kept("--only-kind", "Service,v1/ConfigMap"), ["first", "last"]);
  assert.deepEqual(await kept("--exclude-kind", "secret", "--exclude-kind=apps/v1/ConfigMap"), ["first", "last"]);
  assert.match((await mixed.nyl(["render", "app.yaml", "--only-kind", "Job"])).stderr, /leaves no resource/);
});

Deno.test("wrong usage is status 2, with the cause", async () => {
  const cases = {
    "rendr": 'Did you mean "render"?',
    "render": "FILE is missing",
    "render a b": 'unexpected argument "b"',
    "render a --ofline": 'Did you mean "--offline"?',
    "render a -o xml": 'takes yaml, json; not "xml"',
    "render a --only-kind --offline": "--only-kind needs a value",
    "render a --only-kind A --exclude-kind B": "cannot be combined",
    "": "Usage: nyl COMMAND",
  };
  for (const [line, message] of Object.entries(cases)) {
    const { code, stdout, stderr } = await nyl(line.split(" ").filter((word) => word));
    assert.deepEqual([code, stdout], [2, ""], line);
    assert.ok(stderr.includes(message), stderr);
  }
});

Deno.test("the version and help, with examples, go to standard output", async () => {
  assert.match(succeeded(await nyl(["--version"])), /^nyl \d+\.\d+\.\d+\n$/);
  assert.match(succeeded(await nyl(["--help"])), /^ {2}render +Print/m);
  assert.match(succeeded(await nyl(["help", "render"])), /--only-kind[^]*Examples:\n {2}nyl render /);
});

Deno.test("-v names the controller, on standard error, and no flag puts colour in manifests", async () => {
  const fleet = repo({ "root.yaml": generator(), "apps/web.yaml": release("web") });
  const plain = await fleet.nyl(["render", "root.yaml"], { env: { NO_COLOR: "1" } });
  const verbose = await fleet.nyl(["--color", "always", "render", "root.yaml", "-v"]);
  assert.deepEqual([plain.stderr, verbose.stdout], ["", succeeded(plain)]);
  assert.match(verbose.stderr, /^\[application-generator\] fleet: .*the local checkout/m);
});

Deno.test("a file that is missing, or a folder, is named", async () => {
  const files = folder({ "apps/web.yaml": secret });
  failed(await files.nyl(["render", "apps/wbe.yaml"]), "apps/wbe.yaml: does not exist");
  failed(await files.nyl(["render", "apps"]), "apps: is a folder");
});

Deno.test("a closed pipe is no error", async () => {
  const child = spawnNyl(["render", "-"], { cwd: mixed.dir, stdin: many });
  await child.stdout.cancel();
  assert.equal(await new Response(child.stderr).text(), "");
  assert.equal((await child.status).code, 0);
});

Deno.test("output that cannot be written is an error", needsLinux, async () => {
  const wrapper = ["sh", "-c", 'exec "$@" >/dev/full', "sh"];
  failed(await mixed.nyl(["render", "app.yaml"], { wrapper }), "cannot write the output");
});

Deno.test("the same object twice is an error that names both places", async () => {
  const deployment = (version, namespace) =>
    `{apiVersion: apps/${version}, kind: Deployment, metadata: {name: api, namespace: "${namespace}"}}`;
  const role = (namespace) =>
    `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r, namespace: ${namespace}}}`;
  const list = `apiVersion: v1\nkind: List\nitems:\n- ${role("a")}\n- ${deployment("v1", "b")}\n- ${role("b")}`;
  const stdin = yaml(deployment("v1", "apps"), deployment("v1beta1", ""), list, release("web"));
  const stderr = failed(
    await mixed.nyl(["render", "-"], { stdin }),
    "<stdin>:3: Deployment apps/api is defined twice; the first is at <stdin>:1",
    "<stdin>:10: ClusterRole r is defined twice; the first is at <stdin>:8",
  );
  assert.equal(stderr.match(/twice/g).length, 2);
});

Deno.test("a document in one of Nyl's groups, of any era, never reaches a cluster", async () => {
  const kinds = [
    ["nyl.io/v1", "Placeholder"],
    ["inline.nyl.io/v1", "StatefulSecret"],
    ["k8s.nyl/v1", "Anything"],
    ["argocd.nyl.niklasrosenstein.github.com/v2", "ApplicationGenerator"],
    ["argocd.nyl.niklasrosenstien.github.com/v1", "ApplicationGenerator"],
    ["argocd.nyl.niklasrosenstein.github.com/v1", "AplicationGenerator"],
  ];
  const items = kinds.map(([apiVersion, kind]) => ({ apiVersion, kind, metadata: { name: "x" } }));
  failed(
    await mixed.nyl(["render", "-"], { stdin: yaml({ apiVersion: "v1", kind: "List", items }) }),
    ...kinds.map(([apiVersion, kind]) => `does not handle ${kind} of ${apiVersion}`),
    'Did you mean "ApplicationGenerator"?',
  );
});

Deno.test("faults are coloured only on request or on a terminal", async () => {
  const stderrWith = async (...flags) => (await nyl(["render", "-", ...flags], { stdin: "a: [" })).stderr;
  assert.ok((await stderrWith("--color", "always")).startsWith("\x1b[31m<stdin>:"));
  assert.ok((await stderrWith()).startsWith("<stdin>:"));
});
