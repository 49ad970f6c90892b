import assert from "node:assert/strict";
import { existsSync, globSync } from "node:fs";
import { sopsKey } from "../../support/charts.ts";
import { spawnNyl, tempDir } from "../../support/nyl.ts";
import { beforeEachCall } from "../../support/programs.ts";
import { configMap, release, repo } from "../../support/repo.ts";
import { needs } from "../../support/tools.ts";
import { until } from "../../support/waiting.ts";

Deno.test(
  "a patch's secrets go on SIGHUP, and after SIGKILL with the next run",
  needs("kustomize", "sops"),
  async () => {
    const key = await sopsKey();
    const patches = [{ target: { kind: "ConfigMap" }, patch: { data: { word: "{{ secrets.word }}" } } }];
    const it = repo({
      "r.yaml": [release("web", { patches }), configMap("web", "a: b")],
      "nyl-secrets.yaml": { type: "sops", path: "secrets.yaml" },
      "secrets.yaml": await key.encrypt({ word: "tangerine" }),
    });
    const env = { ...key.env, TMPDIR: tempDir() };
    const left = () => globSync(`${env.TMPDIR}/*`);

    async function stopWhilePatching(signal) {
      const pidFile = `${tempDir()}/pid`;
      const stall =
        `if grep -rqs tangerine .; then echo $$ >${pidFile}.new; mv ${pidFile}.new ${pidFile}; exec sleep 60; fi`;
      const child = spawnNyl(["render", "r.yaml"], {
        cwd: it.dir,
        env: { ...env, ...beforeEachCall("kustomize", stall), NYL_CACHE_DIR: it.cache },
      });
      await until("kustomize to be given the secret", () => existsSync(pidFile));
      child.kill(signal);
      const { code } = await child.output();
      return { code, kustomize: Number(Deno.readTextFileSync(pidFile)) };
    }

    assert.deepEqual([(await stopWhilePatching("SIGHUP")).code, left()], [129, []]);
    Deno.kill((await stopWhilePatching("SIGKILL")).kustomize);
    assert.notDeepEqual(left(), []);
    await it.render("r.yaml", { env });
    assert.deepEqual(left(), []);
  },
);
