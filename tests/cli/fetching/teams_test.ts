// One sidecar serves every team. Its cache gives a render only what that render could have fetched itself.

import assert from "node:assert/strict";
import { chart, helmChart, remoteManifest } from "../../support/charts.ts";
import { failed, succeeded, tempDir } from "../../support/nyl.ts";
import { scriptNamed } from "../../support/programs.ts";
import { configMap, folder, generator, link, release, repo } from "../../support/repo.ts";
import { startFileServer } from "../../support/servers/file_server.ts";
import { startGitServer } from "../../support/servers/git_server.ts";
import { application, cmp, objectsOf } from "../../support/sidecar.ts";
import { kustomization } from "../../support/sources.ts";
import { needs } from "../../support/tools.ts";

const askpass = (password) => `${scriptNamed("ask", `case "$1" in User*) echo git;; *) echo ${password};; esac`)}/ask`;

Deno.test("another team's commit is refused with a warm cache", needs("helm", "kustomize"), async () => {
  const theirs = repo({
    ...chart("web"),
    "base/kustomization.yaml": { resources: ["c.yaml"] },
    "base/c.yaml": configMap("base"),
    "apps/a.yaml": release("a"),
  });
  const commit = theirs.commit();
  await using server = await startGitServer(theirs.dir, { tls: false, auth: { username: "git", password: "a" } });
  const url = server.repoUrl;
  const ours = repo({
    "chart.yaml": helmChart("a", { repository: `git+${url}`, name: "web", version: commit }),
    "generator.yaml": generator({ repoURL: url, targetRevision: commit, path: "apps" }),
    "base.yaml": kustomization("overlay"),
    "overlay/kustomization.yaml": { resources: [`${url}//base?ref=${commit}`] },
  });
  const NYL_CACHE_DIR = tempDir();
  const renderAs = (file, repository, project, password) => {
    const env = { ARGOCD_APP_SOURCE_REPO_URL: repository, ARGOCD_APP_PROJECT_NAME: project };
    return cmp(ours, application(file), { env: { ...env, NYL_CACHE_DIR, GIT_ASKPASS: askpass(password) } });
  };

  for (const file of ["chart.yaml", "generator.yaml", "base.yaml"]) {
    succeeded(await renderAs(file, url, "a", "a"));
    succeeded(await renderAs(file, url, "another project of the same repository", "a"));
    // This repository's credentials open the first team's too, but only in one project.
    succeeded(await renderAs(file, `${server.url}/b.git`, "platform", "a"));
    failed(await renderAs(file, `${server.url}/b.git`, "b", "b"), "denies access");
    failed(await renderAs(file, "https://elsewhere.invalid/c.git", "platform", "a"), "denies access");
  }
  assert.equal(server.fetches(), 2);
});

Deno.test("a download trusts the certificates that Argo CD has for its host", async () => {
  await using server = await startFileServer({ "/m.yaml": configMap("m") });
  const fleet = repo({ "r.yaml": remoteManifest(`${server.url}/m.yaml`) });
  const renderWith = (ARGOCD_TLS_DATA_PATH) => cmp(fleet, application("r.yaml"), { env: { ARGOCD_TLS_DATA_PATH } });
  failed(await renderWith(tempDir()), "is not trusted", "tls-certs");
  assert.ok(objectsOf(await renderWith(folder({ "127.0.0.1": link(server.caFile) }).dir)).m);
});
