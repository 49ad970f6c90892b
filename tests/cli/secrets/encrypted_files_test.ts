import assert from "node:assert/strict";
import { cachedText, chart, helmChart, reporting, sopsKey, valuesOf } from "../../support/charts.ts";
import { app, fleet, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, object, release, repo, yaml } from "../../support/repo.ts";
import { needs, runTool } from "../../support/tools.ts";

const PASSWORD = "tangerine-walrus";
const ONLY_DATA = ["--encrypted-regex", "^(data|stringData|values)$"];
const tools = needs("sops", "age-keygen", "helm");
const { env, encrypt } = tools.ignore ? {} : await sopsKey();
const secret = (name, stringData = { password: PASSWORD }) => object("v1", "Secret", name, { stringData });

Deno.test("an encrypted value file is decrypted in its place, and reaches no cache or message", tools, async () => {
  const values = { password: PASSWORD, user: "lost", port: 5432, tls: false, word: "no", tpl: "{{ .Release.Name }}" };
  const it = repo({
    ...chart("web"),
    ...chart("shouts", { "templates/main.yaml": "{{ fail (upper .Values.password) }}" }),
    "secret.yaml": await encrypt([values, { second: "document" }]),
    "plain.yaml": { user: "shop" },
    "r.yaml": helmChart("a", "./web", { valueFiles: ["secret.yaml", "plain.yaml"] }),
    "shouts.yaml": helmChart("a", "./shouts", { valueFiles: ["secret.yaml"] }),
  });
  assert.deepEqual(valuesOf((await it.render("r.yaml", { env }))[0]), { ...values, user: "shop", second: "document" });
  assert.ok(!cachedText(it).includes(PASSWORD));
  assert.doesNotMatch(failed(await it.nyl(["render", "shouts.yaml"], { env }), "withheld"), /walrus/i);
  failed(await it.nyl(["render", "r.yaml"]), "cannot decrypt secret.yaml");
});

Deno.test("encrypted manifests are decrypted, however they were encrypted, and are no templates", tools, async () => {
  const tagged = secret("tagged", { text: "{{ values.missing }}" });
  const it = repo({
    ...chart("web"),
    "r.yaml": [
      release("r", { include: ["more/*"] }),
      await encrypt(secret("inline"), ...ONLY_DATA),
      configMap("plain"),
    ],
    "more/a.yaml": await encrypt([secret("one"), tagged], ...ONLY_DATA),
    "more/b.yaml": (await encrypt(secret("whole"))).replaceAll("\n", "\r\n"),
    "more/c.json": await encrypt(secret("json"), ...ONLY_DATA, "--output-type", "json"),
    "more/d.yaml": await encrypt(helmChart("a", "./web", { values: { password: PASSWORD } }), ...ONLY_DATA),
  });
  const objects = await it.render("r.yaml", { env });
  assert.deepEqual(valuesOf(objects.pop()), { password: PASSWORD });
  assert.deepEqual(
    objects.filter(({ kind }) => kind === "Secret").map((it) => ({ ...it, metadata: { name: it.metadata.name } })),
    [secret("inline"), secret("one"), tagged, secret("whole"), secret("json")],
  );
  succeeded(await it.nyl(["check", "r.yaml", "--strict"]));
});

Deno.test("a release that was encrypted as one file gets its Application without the key", tools, async () => {
  const it = fleet({ "apps/a.yaml": await encrypt([release("a"), secret("s")], ...ONLY_DATA) });
  assert.equal((await it.render(ROOT))[0].metadata.name, "a");
  assert.deepEqual(await it.render("apps/a.yaml", { env }), [secret("s")]);
});

Deno.test("a custom resource stays encrypted, with a warning unless it is known as an operator's", tools, async () => {
  const custom = (apiVersion, kind) =>
    encrypt({ apiVersion, kind, metadata: { name: "s" }, spec: { data: PASSWORD } }, ...ONLY_DATA);
  const it = repo({
    "operator.yaml": await custom("isindir.github.com/v1alpha3", "SopsSecret"),
    "other.yaml": await custom("example.com/v1", "Database"),
  });
  assert.equal(succeeded(await it.nyl(["render", "operator.yaml"], { env })), it.read("operator.yaml"));
  succeeded(await it.nyl(["check", "operator.yaml", "--strict"]));
  assert.match(succeeded(await it.nyl(["check", "other.yaml"])), /the Database is deployed as SOPS encrypted it/);
});

Deno.test("ciphertext that nyl cannot decrypt is refused, with or without the key", tools, async () => {
  const template = yaml({ apiVersion: "v1", kind: "Secret", metadata: { name: "s" } }) +
    "data:\n  password: {{ b64enc .Values.password }}\n";
  const it = repo({
    ...chart("own", { "values.yaml": await encrypt({ password: PASSWORD }), "templates/main.yaml": template }),
    "own.yaml": helmChart("a", "./own"),
    "cut.yaml": (await encrypt(secret("s"), ...ONLY_DATA)).replace(/^sops:[^]*/m, ""),
    "kind.yaml": await encrypt(configMap("c", "a: b")),
    "signed.yaml": await encrypt(secret("s{{ profile }}"), ...ONLY_DATA),
    "bytes.enc": await encrypt({ password: PASSWORD }, "--input-type", "binary", "--output-type", "binary"),
    "binary.yaml": helmChart("a", "./own", { valueFiles: ["bytes.enc"] }),
  });
  const faults = {
    "own.yaml": "the Secret would be deployed with SOPS's ciphertext in data.password",
    "cut.yaml": "ciphertext in stringData.password",
    "kind.yaml": "SOPS has encrypted the resource's apiVersion or kind",
    "signed.yaml": "a template changes a document that SOPS has signed",
    "binary.yaml": "was encrypted as a binary file",
  };
  for (const [file, fault] of Object.entries(faults)) {
    failed(await it.nyl(["render", file], { env }), fault);
    assert.ok((await it.nyl(["check", file])).stdout.includes(fault), fault);
  }
});

Deno.test("previews treat encrypted value files and manifests as secrets, and need no key", tools, async () => {
  const it = fleet({
    ...chart("web", { "templates/main.yaml": reporting("password: {{ .Values.password }}") }),
    "apps/a.yaml": [release("a"), helmChart("a", "/web", { valueFiles: ["/enc/values.yaml"] })],
    "apps/b.yaml": release("b", { include: ["/enc/secret.yaml"] }),
    "apps/c.yaml": app("c"),
    "enc/values.yaml": await encrypt({ password: PASSWORD }),
    "enc/secret.yaml": await encrypt(secret("s"), ...ONLY_DATA),
  });
  await runTool("sops", ["set", "enc/values.yaml", '["password"]', '"second"'], { cwd: it.dir, env });
  await runTool("sops", ["set", "enc/secret.yaml", '["stringData"]["password"]', '"second"'], { cwd: it.dir, env });
  assert.deepEqual(JSON.parse(succeeded(await it.run("affected", "--base", "HEAD", "-o", "json"))), [
    { name: "a", reason: "input", paths: ["enc/values.yaml"], secretKeys: ["password"] },
    { name: "b", reason: "input", paths: ["enc/secret.yaml"], secretKeys: ["stringData.password"] },
  ]);
  const diff = succeeded(await it.run("diff", "--base", "HEAD"));
  assert.match(diff, /\+ +password: .\*\*\* \(after\)/);
  assert.doesNotMatch(diff, /ENC\[|sops/);
  failed(await it.run("export", "--out", "out"), "secrets from enc/values.yaml", "secrets from enc/secret.yaml");
});
