import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { cachedText, chart, helmChart, remoteManifest, sopsKey, valuesOf } from "../../support/charts.ts";
import { failed, tempDir } from "../../support/nyl.ts";
import { beforeEachCall } from "../../support/programs.ts";
import { configMap, generator, names, release, repo, yaml } from "../../support/repo.ts";
import { annotationOf } from "../../support/sidecar.ts";
import { needs } from "../../support/tools.ts";

const PASSWORD = "tangerine-walrus";
const tools = needs("sops", "age-keygen", "helm");
const key = tools.ignore ? undefined : await sopsKey();
const encrypted = await key?.encrypt({ db: { password: PASSWORD, user: "shop", port: 5432 }, pem: "one\ntwo\n" });
const withSecrets = (files) =>
  repo({ "nyl-secrets.yaml": { type: "sops", path: "vault/all.yaml" }, "vault/all.yaml": encrypted, ...files });
const values = { password: "{{ secrets.db.password }}" };

Deno.test("templates read secrets, and sops runs once, only if one does", tools, async () => {
  const log = `${tempDir()}/log`;
  const fleet = withSecrets({
    "apps/plain.yaml": configMap("c", "profile: '{{ 1 + 1 }}'"),
    "apps/r.yaml": [release("r", { include: ["more.yaml"] }), configMap("a", "port: {{ secrets.db.port + 1 }}")],
    "apps/more.yaml": configMap("b", "pem: {{ secrets.pem | tojson }}"),
  });
  const env = { ...key.env, ...beforeEachCall("sops", `echo ran >> ${log}`) };
  await fleet.render("apps/plain.yaml", { env });
  const objects = await fleet.render("apps/r.yaml", { env });
  assert.deepEqual(objects.map((it) => it.data), [{ port: 5433 }, { pem: "one\ntwo\n" }]);
  assert.equal(Deno.readTextFileSync(log), "ran\n");
});

Deno.test("a secret reaches a chart, but no argument, log or cache", tools, async () => {
  const [log, TMPDIR] = [`${tempDir()}/log`, tempDir()];
  // The release's name happens to equal a secret.
  const fleet = withSecrets({ ...chart("web"), "r.yaml": helmChart("shop", "./web", { values }) });
  const env = { ...key.env, TMPDIR, ...beforeEachCall("helm", `echo "$@" >> ${log}`) };
  const { stdout, stderr } = await fleet.nyl(["render", "r.yaml", "-v", "-o", "json"], { env });
  assert.deepEqual(valuesOf(JSON.parse(stdout).items[0]), { password: PASSWORD });
  assert.ok(!(stderr + Deno.readTextFileSync(log)).includes(PASSWORD));
  assert.ok(!cachedText(fleet).includes(PASSWORD));
  assert.deepEqual(readdirSync(TMPDIR), []);
});

Deno.test("no fault shows a secret, in whatever form", tools, async () => {
  const fleet = withSecrets({
    ...chart("shouts", { "templates/main.yaml": "{{ fail (upper .Values.password) }}" }),
    ...chart("needy", { "templates/main.yaml": '{{ required "host is needed" .Values.host }}' }),
    "r.yaml": [
      helmChart("a", "./shouts", { values }),
      helmChart("b", "./needy", { values }),
      helmChart(values.password, "./needy"),
      helmChart("d", "./needy", { includeCrds: values.password }),
      remoteManifest(`https://files.invalid/?token=${values.password}`.replace("{{ ", "{{").replace(" }}", "}}")),
    ],
    "yaml.yaml": configMap("c", `broken: *${values.password}`),
    "typo.yaml": configMap("c", "x: {{ secrets.db.pasword }}"),
  });
  const render = (file) => fleet.nyl(["render", file, "--offline", "-v"], { env: key.env });
  const said = failed(
    await render("r.yaml"),
    "helm cannot render a, at shouts/templates/main.yaml:1; its message is withheld",
    "host is needed",
    "the name holds a secret",
    "the url holds a secret",
    "spec.includeCrds",
  ) + failed(await render("yaml.yaml"), "yaml.yaml:6: invalid YAML") +
    failed(await render("typo.yaml"), "is undefined");
  assert.doesNotMatch(said, /tangerine|walrus/i);
});

Deno.test("a missing key or a file in clear is an error", tools, async () => {
  const fleet = withSecrets({ "r.yaml": configMap("c", `x: ${values.password}`) });
  failed(await fleet.nyl(["render", "r.yaml"]), "cannot decrypt vault/all.yaml");
  fleet.write({ "vault/all.yaml": { db: { password: PASSWORD } } });
  failed(await fleet.nyl(["render", "r.yaml"]), "vault/all.yaml: is not a YAML or JSON file that SOPS encrypted");
});

Deno.test("Applications are generated without the key, and watch the secrets", tools, async () => {
  const fleet = withSecrets({
    "root.yaml": generator({ path: "apps" }, { manifestGeneratePaths: "inputs" }),
    "apps/r.yaml": [release("r"), configMap("c", `x: ${values.password}`)],
  });
  const applications = await fleet.render("root.yaml");
  const paths = annotationOf(applications[0]).split(";");
  assert.deepEqual(names(applications), ["r"]);
  for (const path of ["/nyl-secrets.yaml", "/vault/all.yaml"]) assert.ok(paths.includes(path), path);
});

Deno.test("a chart may hand a secret to an inner chart as a value, but not as its name", tools, async () => {
  const wrapper = (dir, name) =>
    chart(dir, { "templates/main.yaml": helmChart(name, "./shop", { values: { word: "{{ .Values.password }}" } }) });
  const fleet = withSecrets({
    ...chart("shop"),
    ...wrapper("good", "in"),
    ...wrapper("bad", "{{ .Values.password }}"),
    "good.yaml": helmChart("a", "./good", { values }),
    "bad.yaml": helmChart("a", "./bad", { values }),
  });
  assert.deepEqual((await fleet.render("good.yaml", { env: key.env })).map(valuesOf), [{ word: PASSWORD }]);
  failed(await fleet.nyl(["render", "bad.yaml"], { env: key.env }), "the name holds a secret");
});

Deno.test("what a template makes of a secret reaches no Application, argument or message", tools, async () => {
  const changed = "{{ secrets.db.password | replace('-', 'x') }}";
  const fleet = withSecrets({
    ...chart("web"),
    "apps/a.yaml": release("a"),
    "root.yaml": generator(undefined, { annotations: { note: "CHANGED" } }),
    "chart.yaml": helmChart("CHANGED", "./web"),
    "twice.yaml": [configMap("CHANGED"), configMap("CHANGED")],
  });
  for (
    const [file, fault] of [["root.yaml", "holds a secret"], ["chart.yaml", "holds a secret"], ["twice.yaml", "twice"]]
  ) {
    fleet.write({ [file]: fleet.read(file).replaceAll("CHANGED", changed) });
    assert.doesNotMatch(failed(await fleet.nyl(["render", file], { env: key.env }), fault), /walrus/);
  }
});

Deno.test("what a chart makes of a secret reaches no Application, argument or message", tools, async () => {
  const changed = "{{ .Values.password | replace `-` `x` }}";
  const outputs = {
    "the generator holds a secret": generator(undefined, { annotations: { note: "CHANGED" } }),
    "the name holds a secret": helmChart("CHANGED", "./web"),
    "is defined twice": configMap("CHANGED"),
  };
  for (const [fault, output] of Object.entries(outputs)) {
    const fleet = withSecrets({
      ...chart("web"),
      ...chart("outer", { "templates/main.yaml": output }),
      "apps/a.yaml": release("a"),
      "r.yaml": ["a", "b"].map((name) => helmChart(name, "./outer", { values })),
    });
    const template = "outer/templates/main.yaml";
    fleet.write({ [template]: fleet.read(template).replaceAll("CHANGED", changed) });
    assert.doesNotMatch(failed(await fleet.nyl(["render", "r.yaml", "-v"], { env: key.env }), fault), /walrus/);
  }
});

Deno.test("a NylRelease may share a block with a secret, but not depend on one", tools, async () => {
  const named = (name) => yaml(release("NAME")).replace("NAME", name);
  const secret = configMap("c", `x: ${values.password}`);
  for (const manifestGeneratePaths of ["none", "inline"]) {
    const fleet = withSecrets({
      "root.yaml": generator({ path: "apps" }, { manifestGeneratePaths }),
      "apps/a.yaml": `{% for name in ["a"] %}\n${named("{{ name }}")}---\n${secret}{% endfor %}\n`,
    });
    assert.deepEqual(names(await fleet.render("root.yaml")), ["a"]);
    fleet.write({
      "apps/b.yaml": named("b{{ (secrets.db.password | sha256)[:6] }}"),
      "apps/c.yaml": `{% if secrets.db.port > 0 %}\n${named("c")}{% endif %}\n`,
    });
    const faults = ["b", "c"].map((it) => new RegExp(`apps/${it}.yaml:\\d: the NylRelease depends on a secret`));
    failed(await fleet.nyl(["render", "root.yaml"]), ...faults);
  }
});

Deno.test("an item of a list keeps a leading space and its lines", tools, async () => {
  const fleet = repo({
    "nyl-secrets.yaml": "type: sops\npath: vault.yaml\n",
    "vault.yaml": await key.encrypt({ texts: [" first\nsecond"] }),
    "r.yaml": configMap("c", "text: {{ secrets.texts[0] }}"),
  });
  assert.deepEqual((await fleet.render("r.yaml", { env: key.env }))[0].data, { text: " first\nsecond" });
});
