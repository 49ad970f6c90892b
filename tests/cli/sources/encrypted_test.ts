// KSOPS and helm-secrets decrypt files inside Argo CD. A preview shows their changes without a key.

import assert from "node:assert/strict";
import { loadAll } from "js-yaml";
import { chart, reporting, sopsKey } from "../../support/charts.ts";
import { brief, fleet, ROOT } from "../../support/fleet.ts";
import { failed, succeeded, tempDir } from "../../support/nyl.ts";
import { folder, repo } from "../../support/repo.ts";
import { applications, argoCdConfig, fleetOf, kustomization } from "../../support/sources.ts";
import { needs, runTool } from "../../support/tools.ts";

const test = (name, work) => Deno.test(name, needs("helm", "kustomize", "sops", "age-keygen"), work);

const ONLY_VALUES = ["--encrypted-regex", "^(data|stringData)$"];
const ksops = (fields, annotations) => ({
  apiVersion: "viaduct.ai/v1",
  kind: "ksops",
  metadata: { name: "secrets", ...annotations && { annotations } },
  ...fields,
});
const secret = (name, stringData, options = {}) => {
  const annotations = Object.entries(options).map(([key, value]) => [`kustomize.config.k8s.io/${key}`, value]);
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name, annotations: Object.fromEntries(annotations) },
    stringData,
  };
};

/** Changes one value as an editor would, so that the others keep their ciphertext. */
async function withValueSet({ env }, text, path, value) {
  const scratch = folder({ "file.yaml": text });
  await runTool("sops", ["set", "file.yaml", path, JSON.stringify(value)], { cwd: scratch.dir, env });
  return scratch.read("file.yaml");
}

/** The lines of each object that the Application `a` adds, by its name without a hash. */
async function added(files, source = { path: "k" }) {
  const it = fleetOf({ first: { path: "none" } }, { "none/README": "" });
  const { sections } = await it.write({ [ROOT]: applications({ first: { path: "none" }, a: source }), ...files })
    .diff();
  const { changes } = sections.find(({ title }) => title === "a");
  return Object.fromEntries(changes.map((it) => [withoutHash(it.identity?.name ?? it.name), JSON.stringify(it)]));
}

const withoutHash = (name) => name.replace(/-\w{10}$/, "-HASH");

test("KSOPS gives the objects and keys that Kustomize makes of the decrypted files", async () => {
  const key = await sopsKey();
  const encrypt = (...documents) => key.encrypt(documents, ...ONLY_VALUES);
  const files = {
    "base/kustomization.yaml": {
      generatorOptions: { disableNameSuffixHash: true },
      secretGenerator: ["merged", "replaced"].map((name) => ({ name, literals: ["inherited=1"] })),
    },
    "k/kustomization.yaml": { namePrefix: "p-", resources: ["../base"], generators: ["ksops.yaml"] },
    "k/ksops.yaml": ksops({ files: ["./a.enc.yaml", "../b.enc.yaml"] }),
    "k/a.enc.yaml": await encrypt(
      secret("plain", { one: "hunter2" }),
      secret("hashed", { two: "x" }, { "needs-hash": "true" }),
    ),
    "b.enc.yaml": await encrypt(
      secret("merged", { three: "x" }, { behavior: "merge" }),
      secret("replaced", { four: "x" }, { behavior: "replace" }),
    ),
  };
  // As much of KSOPS as this kustomization takes, for the real Kustomize to run.
  const real = folder({
    ...files,
    "viaduct.ai/v1/ksops/ksops": "#!/bin/sh\nsops -d a.enc.yaml; echo ---; sops -d ../b.enc.yaml\n",
  });
  Deno.chmodSync(`${real.dir}/viaduct.ai/v1/ksops/ksops`, 0o755);
  const env = { ...key.env, KUSTOMIZE_PLUGIN_HOME: real.dir };
  const expected = loadAll(
    await runTool("kustomize", ["build", "--enable-alpha-plugins", "k"], { cwd: real.dir, env }),
  );

  const ours = await added(files);
  assert.deepEqual(Object.keys(ours).sort(), expected.map(({ metadata }) => withoutHash(metadata.name)).sort());
  for (const { metadata, data, stringData } of expected) {
    const keys = ours[withoutHash(metadata.name)].match(/\b(one|two|three|four|inherited)\b(?=: )/g);
    assert.deepEqual([...new Set(keys)].sort(), Object.keys({ ...data, ...stringData }).sort());
  }
  assert.doesNotMatch(JSON.stringify(ours), /hunter2|ENC\[|kustomize.config/);
});

test("secretFrom gives a key for each file and each variable", async () => {
  const key = await sopsKey();
  const dotenv = ["--input-type", "dotenv", "--output-type", "dotenv"];
  const { made } = await added({
    "k/kustomization.yaml": {
      generators: [JSON.stringify(
        ksops({
          secretFrom: [{
            metadata: { name: "made" },
            files: ["a.conf"],
            binaryFiles: ["key.bin=a.conf"],
            envs: ["a.env"],
          }],
        }),
        null,
        1,
      )],
    },
    "k/a.conf": await key.encrypt("a: 1", "--input-type", "binary", "--output-type", "binary"),
    "k/a.env": await key.encrypt("TOKEN=hunter2\n", ...dotenv),
  });
  assert.deepEqual([...new Set(made.match(/[\w.]+(?=: \W*\*\*\*)/g))].sort(), ["TOKEN", "a.conf", "key.bin"]);
});

test("a change to a file of KSOPS names its keys, and an export leaves the Application out", async () => {
  const key = await sopsKey();
  const text = await key.encrypt(secret("db", { user: "admin", password: "hunter2" }), ...ONLY_VALUES);
  const it = fleetOf({ a: { path: "k" } }, {
    "k/kustomization.yaml": { generators: ["ksops.yaml"] },
    "k/ksops.yaml": ksops({ files: ["../db.enc.yaml"] }),
    "db.enc.yaml": text,
  });
  assert.deepEqual(brief(await it.check()), []);
  it.write({ "db.enc.yaml": await withValueSet(key, text, '["stringData"]["password"]', "hunter3") });
  const [{ notes, changes }] = (await it.diff()).sections;
  assert.deepEqual(notes, ["These keys changed in the secrets that it reads: stringData.password."]);
  assert.equal(changes.length, 1);

  for (const flags of [[], ["--include-secrets"]]) {
    const { stderr } = await it.run("export", "--out", `${tempDir()}/out`, ...flags);
    assert.match(stderr, /not previewed: db.enc.yaml: is encrypted, and only Argo CD decrypts it/);
  }
});

test("KSOPS needs its build options, an encrypted file, and names in clear", async () => {
  const key = await sopsKey();
  const it = fleetOf({ a: { path: "k" }, argocd: { path: "argocd" } }, {
    "argocd/cm.yaml": argoCdConfig("--enable-alpha-plugins"),
    "k/kustomization.yaml": { generators: ["ksops.yaml"] },
    "k/ksops.yaml": ksops({ files: ["a.yaml"] }, { "config.kubernetes.io/function": "exec: {path: ksops}" }),
    "k/a.yaml": await key.encrypt(secret("a", { a: "b" }), ...ONLY_VALUES),
  });
  const said = async (files) => (await it.write(files).check()).findings.map(({ message }) => message).join();
  assert.match(await said({}), /^KSOPS is a plugin, which Argo CD allows only with --enable-exec$/);
  assert.equal(await said({ "argocd/cm.yaml": argoCdConfig("--enable-alpha-plugins --enable-exec") }), "");
  assert.match(await said({ "k/a.yaml": secret("a", { a: "b" }) }), /^is not encrypted with SOPS/);
  assert.match(await said({ "k/a.yaml": await key.encrypt(secret("a", { a: "b" })) }), /not previewed.*kind or name/);
});

test("a release never deploys a placeholder in the place of KSOPS", async () => {
  const key = await sopsKey();
  const it = repo({
    "release.yaml": kustomization("k"),
    "k/kustomization.yaml": { generators: ["ksops.yaml"] },
    "k/ksops.yaml": ksops({ files: ["a.yaml"] }),
    "k/a.yaml": await key.encrypt(secret("a", { a: "b" }), ...ONLY_VALUES),
  });
  failed(await it.nyl(["render", "release.yaml"]), "ksops is a Kustomize plugin, and nyl runs none");
});

test("a value file of helm-secrets renders with placeholders, and a change names its keys", async () => {
  const key = await sopsKey();
  const text = await key.encrypt({ db: { user: "admin", password: "hunter2" } });
  const valueFiles = [
    "secrets+age-import:///keys/key.txt?secrets.yaml",
    "secrets://?none.yaml",
    "secrets://plain.yaml",
  ];
  const it = fleetOf(
    { a: { path: "web", helm: { valueFiles } } },
    chart("web", {
      "templates/main.yaml": reporting(
        "password: {{ required `no password` .Values.db.password }}",
        "host: {{ .Values.host }}",
      ),
      "secrets.yaml": text,
      "plain.yaml": { host: "first" },
    }),
  );
  it.write({
    "web/secrets.yaml": await withValueSet(key, text, '["db"]["password"]', "hunter3"),
    "web/plain.yaml": { host: "second" },
  });
  const report = succeeded(await it.run("diff", "--base", "HEAD"));
  assert.match(report, /These keys changed in the secrets that it reads: db.password\./);
  assert.match(report, /\+ +host: second/);
  assert.doesNotMatch(report, /hunter|ENC\[/);

  for (const file of ["secrets://vals!plain.yaml", "secrets:///etc/values.yaml", "secrets+literal://x"]) {
    const other = fleet({
      [ROOT]: applications({ a: { path: "web", helm: { valueFiles: [file] } } }),
      ...chart("web"),
    });
    assert.match((await other.check()).findings[0].message, /needs a Helm plugin/);
  }
});
