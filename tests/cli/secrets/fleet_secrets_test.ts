import assert from "node:assert/strict";
import { sopsKey } from "../../support/charts.ts";
import { app, fleet, readExport, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { needs, runTool } from "../../support/tools.ts";

async function start() {
  const key = await sopsKey();
  const it = fleet({
    "nyl-secrets.yaml": "type: sops\npath: vault.yaml\n",
    "vault.yaml": await key.encrypt({ db: { password: "first-pw", port: 5432 } }),
    "apps/a.yaml": app("a", "url: db://{{ secrets.db.password }}:{{ secrets.db.port }}"),
    "apps/b.yaml": app("b"),
  });
  return { it, env: key.env };
}

Deno.test(
  "check, affected and diff need no key, and name the secret keys that changed",
  needs("sops", "age"),
  async () => {
    const { it, env } = await start();
    await runTool("sops", ["set", "vault.yaml", '["db"]["password"]', '"second-pw"'], { cwd: it.dir, env });
    assert.deepEqual((await it.check("--base", "HEAD")).findings, []);
    assert.deepEqual(JSON.parse(succeeded(await it.run("affected", "--base", "HEAD", "-o", "json"))), [
      { name: "a", reason: "input", paths: ["vault.yaml"], secretKeys: ["db.password"] },
    ]);
    // Even with the key at hand.
    const output = succeeded(await it.nyl(["diff", ROOT, "--base", "HEAD"], { env }));
    assert.match(output, /keys changed in the secrets that it reads: db\.password\./);
    assert.doesNotMatch(output, /-pw|5432/);
  },
);

Deno.test(
  "export refuses secrets unless told, and then writes them for their owner only",
  needs("sops", "age"),
  async () => {
    const { it, env } = await start();
    failed(await it.nyl(["export", ROOT, "--out", "out"], { env }), "apps/a.yaml", "--include-secrets");
    succeeded(await it.nyl(["export", ROOT, "--out", "out", "--include-secrets"], { env }));
    assert.equal(readExport(`${it.dir}/out`).a[0].data.url, "db://first-pw:5432");
    assert.equal(Deno.statSync(`${it.dir}/out/a/manifests.yaml`).mode & 0o777, 0o600);
  },
);
