import assert from "node:assert/strict";
import { chart, helmChart, reporting, sopsKey } from "../../support/charts.ts";
import { app, fleet } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, release } from "../../support/repo.ts";
import { needs, runTool } from "../../support/tools.ts";

const tools = needs("sops", "age-keygen", "helm");
const { env, encrypt } = tools.ignore ? {} : await sopsKey();
const withSecrets = async (values, files) =>
  fleet({ "nyl-secrets.yaml": "type: sops\npath: vault.yaml\n", "vault.yaml": await encrypt(values), ...files });

Deno.test("a placeholder has its secret's type and length, and a comment is no item", tools, async () => {
  const it = await withSecrets(
    `key: ${"k".repeat(32)}\npin: q7\nport: 5432\ntls: false\nhosts:\n# Old\n- one\n- two\n`,
    {
      ...chart("web", { "templates/main.yaml": '{{ if ne (len .Values.key) 32 }}{{ fail "32 characters" }}{{ end }}' }),
      "apps/a.yaml": [release("a"), helmChart("a", "/web", { values: { key: "{{ secrets.key }}" } })],
    },
  );
  assert.deepEqual((await it.check()).findings, []);
  succeeded(await it.run("vendor"));
  const lengths = ["secrets.pin", "secrets.port | string", "secrets.hosts"].map((it) => `{{ ${it} | length }}`);
  it.write({ "apps/b.yaml": app("b", `seen: is ${lengths.join(" ")} {{ secrets.tls }}`) });
  assert.match(succeeded(await it.run("diff", "--base", "HEAD")), /seen: is 2 4 2 false$/m);
});

Deno.test("a placeholder that a template or a chart cannot use is named as the cause", tools, async () => {
  const picky = '{{ if not (contains "-" .Values.pw) }}{{ fail "no dash" }}{{ end }}\n' + reporting("a: b");
  const it = await withSecrets({ pw: "left-right" }, {
    ...chart("web", { "templates/main.yaml": picky }),
    "apps/a.yaml": app("a", 'part: {{ secrets.pw.split("-")[1] }}'),
    "apps/b.yaml": [release("b"), helmChart("b", "/web", { values: { pw: "{{ secrets.pw }}" } })],
  });
  for (const file of ["apps/a.yaml", "apps/b.yaml"]) await it.render(file, { env });
  const said = failed(await it.run("vendor"), "apps/a.yaml", "no dash");
  assert.equal(said.match(/Placeholders stand for the secrets of vault\.yaml/g).length, 2);
});

Deno.test("a key that changes in a shared file affects only the Applications that read it", tools, async () => {
  const readers = {
    exact: "secrets.db.port",
    quoted: "secrets['db']['port']",
    parent: "secrets.db | length",
    computed: "secrets.db['po' ~ 'rt']",
    method: "secrets.db.get('port')",
    whole: "secrets | length",
  };
  const others = { sibling: "secrets.db.user", elsewhere: "secrets.hosts[0]" };
  const apps = Object.entries({ ...readers, ...others })
    .map(([name, expression]) => [`apps/${name}.yaml`, app(name, `a: x{{ ${expression} }}`, "secrets: none")]);
  const it = await withSecrets({ db: { port: 5432, user: "shop" }, hosts: ["one"] }, Object.fromEntries(apps));
  await runTool("sops", ["set", "vault.yaml", '["db"]["port"]', "6543"], { cwd: it.dir, env });
  const expected = Object.keys(readers).sort();
  assert.deepEqual(await it.affected(), expected);
  assert.deepEqual((await it.diff()).sections.map(({ title }) => title).sort(), expected);

  // With other recipients the sidecar may no longer decrypt any of it.
  it.commit();
  it.write({ "vault.yaml": it.read("vault.yaml").replace(/recipient: age1/, "recipient: age1x") });
  assert.equal((await it.affected()).length, apps.length);
});

Deno.test("every render records the fields that come from a secret, and no others", tools, async () => {
  const it = await withSecrets({ pw: "tangerine", user: "shop", unread: "plain" }, {
    ...chart("web", { "templates/main.yaml": reporting("url: x://{{ upper .Values.pw }}", "other: plain") }),
    "r.yaml": [
      release("r"),
      configMap("shop", "user: {{ secrets.user }}", "team: shop"),
      configMap("untouched", "other: plain"),
      helmChart("a", "/web", { values: { pw: "{{ secrets.pw }}" } }),
      { apiVersion: "v1", kind: "Secret", metadata: { name: "s" }, stringData: { pw: "{{ secrets.pw }}" } },
    ],
  });
  const records = (await it.render("r.yaml", { env }))
    .map(({ metadata }) => metadata.annotations?.["nyl.niklasrosenstein.github.com/secret-fields"]);
  assert.deepEqual(records, ["/data/user", undefined, "/data/url", undefined]);
});

Deno.test("a record that would be long names the fields' parents", tools, async () => {
  const lines = Array.from({ length: 600 }, (_, index) => `key-${index}: {{ secrets.pw }}`);
  const it = await withSecrets({ pw: "tangerine" }, { "r.yaml": configMap("c", ...lines) });
  assert.deepEqual(Object.values((await it.render("r.yaml", { env }))[0].metadata.annotations), ["/data"]);
});
