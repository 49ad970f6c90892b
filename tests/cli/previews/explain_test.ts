import assert from "node:assert/strict";
import { app, fleet, lines } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, release } from "../../support/repo.ts";

const override = { applicationOverride: { spec: { project: "x", syncPolicy: { automated: {} } } } };
const start = () =>
  fleet({
    "nyl.toml": "[profile.default.values]\nx = 1\n",
    "apps/a.yaml": [
      release("a", { include: ['/shared/"x".yaml'], argocd: override }),
      configMap("a", "k: v{{ values.x }}"),
    ],
    "apps/b.yaml": release("b", { include: ['/shared/"x".yaml'] }),
    "apps/_old.yaml": app("old"),
    "apps/_parked/p.yaml": app("parked"),
    "apps/notes.md": "text",
    "apps/plain.yaml": configMap("plain"),
    'shared/"x".yaml': configMap("x"),
  });

Deno.test("it says how the repository was found, and why each file was taken or skipped", async () => {
  const it = start();
  assert.deepEqual(lines(succeeded(await it.run("explain"))).map((line) => line.trim()).sort(), [
    "Argo CD",
    "Generator fleet",
    "Settings: the defaults",
    "Version: not known",
    'apps/_old.yaml: skipped: it matches the exclude pattern "_*"',
    'apps/_parked/: skipped: it matches the exclude pattern "_*"',
    "apps/a.yaml: taken as a",
    "apps/b.yaml: taken as b",
    "apps/notes.md: skipped: it matches no include pattern",
    "apps/plain.yaml: skipped: it has no NylRelease",
    `https://git.invalid/fleet.git at HEAD: step 2, the local checkout ${it.dir}`,
  ]);
});

Deno.test("with a name, it lists the Application's inputs and what became of each override", async () => {
  const output = succeeded(await start().run("explain", "a"));
  assert.match(output, /Inputs:\n +apps\/a\.yaml\n +nyl\.toml \(values\.x\)\n +shared\/"x"\.yaml\n/);
  assert.match(output, /Overrides:\n +spec\.project: disallowed\n +spec\.syncPolicy\.automated: applied\n/);
  failed(await start().run("explain", "roots"), 'Did you mean "root"?');
});

Deno.test("a generator that finds nothing still explains what it skipped", async () => {
  failed(await fleet({ "apps/_a.yaml": app("a") }).run("explain"), "apps/_a.yaml: skipped", "no NylRelease was found");
});

Deno.test("the drawing has generators, Applications and shared inputs, with names kept as text", async () => {
  assert.deepEqual(lines(succeeded(await start().run("explain", "-o", "mermaid"))).map((line) => line.trim()), [
    "flowchart LR",
    'n0["root"]',
    'n1{{"fleet"}}',
    'n2["a"]',
    'n3["b"]',
    'n4[/"shared/#34;x#34;.yaml"/]',
    ...["n0 --> n1", "n1 --> n2", "n1 --> n3", "n4 -.-> n2", "n4 -.-> n3"],
  ]);
});
