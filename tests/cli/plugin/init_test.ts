import assert from "node:assert/strict";
import { load } from "js-yaml";
import { failed, succeeded, tempDir } from "../../support/nyl.ts";
import { folder, link, release, repo, REPO_URL } from "../../support/repo.ts";
import { generate, narrowedTo } from "../../support/sidecar.ts";

const rootOf = (fleet) => load(fleet.read("bootstrap/root.yaml"));
const entries = (dir) => [...Deno.readDirSync(dir)].map(({ name }) => name).sort();

Deno.test("nyl init writes a root that leads to a release, from anywhere in the checkout", async () => {
  const fleet = repo({ "docs/README.md": "" });
  const output = succeeded(await fleet.nyl(["init"], { cwd: "docs" }));
  assert.match(output, /Register the repository.*kubectl apply -f \.\.\/bootstrap\/root\.yaml/s);
  const root = rootOf(fleet);
  assert.deepEqual([root.spec.source.repoURL, root.spec.syncPolicy], [REPO_URL, {
    automated: { prune: true, selfHeal: true },
  }]);
  const { hello } = await generate(fleet, root);
  assert.equal(narrowedTo(hello), "apps/hello");
  assert.deepEqual((await generate(fleet, hello)).hello.data, { URL: "https://hello.dev.example.com", CLUSTER: "dev" });
});

Deno.test("its generator keeps namespace labels and the guard against empty syncs from releases", async () => {
  const syncPolicy = { managedNamespaceMetadata: { labels: { a: "b" } }, automated: { allowEmpty: true } };
  const fleet = repo({
    "apps/web/release.yaml": release("web", { argocd: { applicationOverride: { spec: { syncPolicy } } } }),
  });
  succeeded(await fleet.nyl(["init"]));
  const { hello, web } = await generate(fleet, rootOf(fleet));
  assert.deepEqual(web.spec.syncPolicy, hello.spec.syncPolicy);
});

Deno.test("credentials in the remote's URL are never copied", async () => {
  const urls = {
    "https://me:hunter2@git.invalid/a.git": "https://git.invalid/a.git",
    "https://hunter2@git.invalid/a.git?token=hunter2": "https://git.invalid/a.git",
    "ssh://git:hunter2@git.invalid:2222/a.git": "ssh://git@git.invalid:2222/a.git",
    "git@git.invalid:a.git": "git@git.invalid:a.git",
  };
  await Promise.all(
    Object.entries(urls).map(async ([remote, written]) => {
      const fleet = repo({}, remote);
      const output = succeeded(await fleet.nyl(["init"]));
      assert.equal(rootOf(fleet).spec.source.repoURL, written);
      assert.doesNotMatch(output + fleet.read("bootstrap/apps.yaml"), /hunter2/);
    }),
  );
  assert.doesNotMatch(failed(await repo({}, "https://me:hunter2/x@git.invalid/a").nyl(["init"])), /hunter2/);
});

Deno.test("flags name the repository, the revision and Argo CD's namespace, and stay text", async () => {
  const fleet = folder();
  failed(await fleet.nyl(["init"]), "--repo-url");
  assert.equal((await fleet.nyl(["init", "--repo-url", REPO_URL, "--argocd-namespace", "A B"])).code, 2);
  const revision = '1.10{{x}}"#';
  succeeded(await fleet.nyl(["init", "--repo-url", REPO_URL, "--revision", revision, "--argocd-namespace", "cd"]));
  const root = rootOf(fleet);
  fleet.git("init", "--quiet");
  const { hello } = await generate(fleet, root);
  assert.deepEqual([root.metadata.namespace, hello.metadata.namespace], ["cd", "cd"]);
  assert.equal(hello.spec.source.targetRevision, revision);
});

Deno.test("if anything is in the way, nothing is written", async () => {
  const outside = tempDir();
  const fleet = repo({ "nyl.toml": "# mine\n", "apps": link(outside) });
  failed(await fleet.nyl(["init"]), "nyl.toml: exists already", "apps: is not a folder");
  assert.deepEqual([fleet.read("nyl.toml"), entries(fleet.dir), entries(outside)], ["# mine\n", [
    ".git",
    "apps",
    "nyl.toml",
  ], []]);
});
