import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { posix } from "node:path";
import { loadAll } from "js-yaml";
import { nyl, succeeded, tempDir } from "./nyl.ts";
import { REPO_URL } from "./repo.ts";

export const PATHS = "argocd.argoproj.io/manifest-generate-paths";

/** An Application written by hand that renders `file`, with more plugin variables and a path annotation. */
export const application = (file, env = {}, annotation) => ({
  metadata: { name: "root", annotations: { [PATHS]: annotation } },
  spec: {
    source: {
      repoURL: REPO_URL,
      targetRevision: "HEAD",
      path: posix.dirname(file),
      plugin: {
        env: Object.entries({ NYL_CMP_TEMPLATE_INPUT: posix.basename(file), ...env })
          .map(([name, value]) => ({ name, value })),
      },
    },
    destination: { namespace: "argocd" },
  },
});

/** The plugin variables as the plugin receives them: `$$` is `$`, and Argo CD knows no other variable here. */
export const pluginEnv = (app) =>
  Object.fromEntries(
    app.spec.source.plugin.env.map(({ name, value }) => [name, value.replace(/\$(\$)|\$\w+|\$\{\w+\}/g, "$1")]),
  );

export const annotationOf = (app) => app.metadata.annotations?.[PATHS];

/**
 * The folder that Argo CD sends when it narrows: the deepest one that holds the source and every entry. An entry with
 * a space in front counts as a relative one.
 */
export function narrowedTo(app) {
  const source = posix.join("/", app.spec.source.path);
  const entries = annotationOf(app)?.split(";").map((entry) => posix.resolve(source, entry)) ?? ["/"];
  let root = source;
  while (root !== "/" && !entries.every((entry) => `${entry}/`.startsWith(`${root}/`))) root = posix.dirname(root);
  return root.slice(1) || ".";
}

/** For an Application that will read from Git: commits the working tree, and has `url` lead to it. */
function gitEnv(repository, url) {
  const env = { ARGOCD_APP_REVISION: repository.commit() };
  if (url !== REPO_URL) return env;
  return {
    ...env,
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `url.${repository.dir}.insteadOf`,
    GIT_CONFIG_VALUE_0: url,
  };
}

/** Unpacks a repository for an Application as Argo CD's sidecar does. Returns where and how the plugin is started. */
export function transfer(repository, app, { narrow = true, env = {} } = {}) {
  const { dir } = repository;
  const { metadata, spec: { source, destination } } = app;
  const base = tempDir();
  const root = `${base}/_cmp_server/${crypto.randomUUID()}`;
  const sent = narrow ? narrowedTo(app) : ".";
  const filter = (path) => !path.endsWith("/.git");
  cpSync(posix.join(dir, sent), root, { recursive: true, verbatimSymlinks: true, filter });
  return {
    base,
    root,
    cwd: posix.join(root, posix.relative(`/${sent}`, `/${source.path}`)),
    env: {
      ARGOCD_APP_NAME: metadata.name,
      ARGOCD_APP_NAMESPACE: destination.namespace,
      ARGOCD_APP_SOURCE_REPO_URL: source.repoURL,
      ARGOCD_APP_SOURCE_PATH: source.path,
      ARGOCD_APP_SOURCE_TARGET_REVISION: source.targetRevision,
      ...Object.fromEntries(Object.entries(pluginEnv(app)).map(([name, value]) => [`ARGOCD_ENV_${name}`, value])),
      ...pluginEnv(app).NYL_CMP_INPUTS?.includes("; ") && !env.ARGOCD_APP_REVISION &&
        gitEnv(repository, source.repoURL),
      NYL_ARGOCD_VERSION: "v3.4.3",
      NYL_CACHE_DIR: `${base}/cache`,
      ...env,
    },
  };
}

/** Runs the plugin for an Application. */
export const cmp = (repository, app, options) => nyl(["cmp"], transfer(repository, app, options));

/** The objects that the plugin printed, by name. It has to have succeeded. */
export function objectsOf(result) {
  // The plugin prints JSON objects, one a line, where YAML would lose a character.
  const objects = loadAll(succeeded(result).replace(/^(?=\{")/gm, "---\n")).filter((it) => it);
  const byName = Object.fromEntries(objects.map((it) => [it.metadata.name, it]));
  assert.equal(Object.keys(byName).length, objects.length);
  return byName;
}

export const generate = async (repository, app, options) => objectsOf(await cmp(repository, app, options));
