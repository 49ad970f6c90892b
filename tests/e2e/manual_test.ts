import assert from "node:assert/strict";
import { blocksOf } from "../support/markdown.ts";
import { baseEnv, succeeded } from "../support/nyl.ts";
import { configMap, folder, generator, names, release, repo } from "../support/repo.ts";
import { startGitServer } from "../support/servers/git_server.ts";
import { runTool } from "../support/tools.ts";
import { application } from "./support/applications.ts";
import { startArgoCd } from "./support/argocd.ts";
import { startCluster } from "./support/cluster.ts";
import { nylPlugin } from "./support/nyl_plugin.ts";

const ENVSUBST = JSON.stringify({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "ConfigManagementPlugin",
  metadata: { name: "envsubst" },
  spec: { generate: { command: ["sh", "-c", 'sed "s/\\${ARGOCD_ENV_DOMAIN}/$ARGOCD_ENV_DOMAIN/" *.yaml'] } },
});

Deno.test("the manual, followed in a real Argo CD", async (t) => {
  await using cluster = await startCluster();
  const plugin = await nylPlugin(cluster);
  await using argo = await startArgoCd(cluster, { plugins: [plugin, ENVSUBST], narrowing: true });
  const step = (name, body) => t.step(name, () => cluster.withLogs(body));

  await step("getting started leads from an empty repository to a synced fleet", async () => {
    const [origin, home] = [folder(), folder()];
    origin.git("init", "--quiet", "--bare", "--initial-branch=main");
    await using git = await startGitServer(origin.dir, { tls: false });
    await argo.addRepository(git.repoUrl);
    home.write({ ".gitconfig": `[url "${origin.dir}"]\npushInsteadOf = ${git.repoUrl}\n` });

    const script = blocksOf("docs/getting-started.md").map(({ language, title, body }) => {
      if (title) return `mkdir -p "$(dirname ${title})"; cat >${title} <<'END'\n${body}END`;
      return language === "console" ? body.match(/(?<=^\$ ).*/gm).join("\n") : body;
    }).join("\n").replace(/https:\/\/git.example.com\S*/, git.repoUrl);
    const env = { ...baseEnv, ...cluster.env, HOME: home.dir, PATH: plugin.path };
    await runTool("bash", ["-ec", script], { cwd: home.dir, env });

    for (const name of ["root", "hello", "mail"]) await argo.waitForSync(name, "Synced");
    assert.equal((await cluster.get("configmap", "mail", "mail")).data.SENDER, "noreply@dev.example.com");
    await cluster.kubectl(["delete", "applications", "--all", "-n", "argocd"]);
  });

  await step("moving from envsubst keeps the Application and its objects", async () => {
    const fleet = repo({}, null);
    await using git = await startGitServer(fleet.dir, { tls: false });
    fleet.git("remote", "add", "origin", git.repoUrl);
    const [repoURL, syncPolicy] = [git.repoUrl, { automated: { prune: true } }];
    const finalizers = ["resources-finalizer.argocd.argoproj.io"];
    const old = { name: "prod-checkout", repoURL, path: "apps/checkout", plugin: "envsubst", syncPolicy };
    const child = application({ ...old, env: { DOMAIN: "old.example.com" } });
    const commit = fleet.commit({
      "bootstrap/checkout.json": JSON.stringify({ ...child, metadata: { ...child.metadata, finalizers } }),
      "apps/checkout/settings.yaml": configMap("checkout", "host: shop.${ARGOCD_ENV_DOMAIN}"),
    });
    const root = { name: "root", repoURL, path: "bootstrap", namespace: "argocd", syncPolicy };
    await argo.createApp(root);
    for (const name of ["root", old.name]) await argo.waitForSync(name, "Synced", commit);
    const state = async () => {
      const [app, settings] = [await argo.app(old.name), await cluster.get("configmap", "checkout")];
      return { uids: [app.metadata.uid, settings.metadata.uid], host: settings.data.host };
    };
    const before = await state();
    assert.equal(before.host, "shop.old.example.com");

    for (const name of ["root", old.name]) await argo.patch(name, { spec: { syncPolicy: null } });
    const spec = { applicationNameTemplate: "prod-{{ .release.name }}", syncPolicy, finalizers };
    fleet.write({
      "apps/checkout/release.yaml": release("checkout", { namespace: "default", include: ["*.yaml"] }),
      "bootstrap/checkout.json": null,
      "bootstrap/apps.yaml": generator({ repoURL, path: "apps/*" }, spec),
    });
    const check = () => fleet.nyl(["check", "bootstrap/apps.yaml", "--strict"], { env: { NYL_DOMAIN: "example.com" } });
    assert.match((await check()).stdout, /\$\{ARGOCD_ENV_DOMAIN\} is left as it is/);
    fleet.write({ "apps/checkout/settings.yaml": configMap("checkout", "host: shop.{{ env.NYL_DOMAIN }}") });
    succeeded(await check());
    assert.deepEqual(names(await fleet.render("bootstrap/apps.yaml")), [old.name]);

    const moved = fleet.commit();
    const env = { NYL_CMP_TEMPLATE_INPUT: "apps.yaml", NYL_DOMAIN: "new.example.com" };
    const { source } = application({ ...root, plugin: "nyl-v2", env }).spec;
    await argo.patch("root", { spec: { source: { ...source, directory: null }, syncPolicy } });
    for (const name of ["root", old.name]) {
      await argo.refresh(name);
      await argo.waitForSync(name, "Synced", moved);
    }
    assert.deepEqual(await state(), { uids: before.uids, host: "shop.new.example.com" });
  });
});
