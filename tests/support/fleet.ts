import { readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { loadAll } from "js-yaml";
import { succeeded, tempDir } from "./nyl.ts";
import { configMap, generator, release, repo, REPO_URL } from "./repo.ts";

export const ROOT = "bootstrap/apps.yaml";

/** A release file with one ConfigMap of the same name. */
export const app = (name, ...data) => [release(name), configMap(name, ...data)];

/** A source that has nyl render `file` of the test repository, with these variables. */
export function pluginSource(file, variables = {}) {
  const env = Object.entries({ NYL_CMP_TEMPLATE_INPUT: basename(file), ...variables });
  const plugin = { name: "nyl-v2", env: env.map(([name, value]) => ({ name, value })) };
  return { repoURL: REPO_URL, path: dirname(file), plugin };
}

/** An Application as people write it by hand, with one source or several. */
export const application = (name, ...sources) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "Application",
  metadata: { name, namespace: "argocd" },
  spec: {
    project: "default",
    destination: { server: "https://kubernetes.default.svc", namespace: "argocd" },
    ...sources.length === 1 ? { source: sources[0] } : { sources },
  },
});

/** A committed repository whose root file generates an Application for each release below apps/. */
export function fleet(files, spec = {}, source = {}) {
  const checkout = repo({ [ROOT]: generator({ path: "apps/**", ...source }, spec), ...files });
  checkout.commit();
  const run = (command, args, options) => checkout.nyl([command, ROOT, ...args], options);
  return Object.assign(checkout, {
    run: (command, ...args) => run(command, args),
    affected: async (...args) =>
      lines(succeeded(await run("affected", args.length ? args : ["--base", "HEAD"]))).sort(),
    /** The items of `list`. */
    listed: async (...args) => JSON.parse(succeeded(await run("list", ["-o", "json", ...args]))).items,
    /** The report of `diff --base HEAD`. */
    diff: async (...args) =>
      JSON.parse(succeeded(await run("diff", ["--base", "HEAD", "-o", "json", ...args]))).clusters[0],
    /** The exit status of `check`, and its findings. */
    async check(...args) {
      const { code, stdout, stderr } = await run("check", ["-o", "json", ...args]);
      if (stdout === "") throw new Error(stderr);
      return { code, ...JSON.parse(stdout) };
    },
    /** The objects of a fresh export, by folder. */
    async exported(...args) {
      const out = `${tempDir()}/out`;
      succeeded(await run("export", ["--out", out, ...args]));
      return readExport(out);
    },
  });
}

/** A line for each finding of a `check`, such as "error owned-twice apps/a.yaml". */
export const brief = ({ findings }) => findings.map(({ severity, rule, file }) => `${severity} ${rule} ${file}`);

export const lines = (text) => text.split("\n").filter((line) => line !== "");

export function readExport(dir) {
  const folders = [...Deno.readDirSync(dir)].filter(({ isDirectory }) => isDirectory).map(({ name }) => name).sort();
  return Object.fromEntries(
    folders.map((name) => [name, loadAll(Deno.readTextFileSync(`${dir}/${name}/manifests.yaml`))]),
  );
}

/** The text of every file below a folder, by its path from there, which starts with a slash. */
export const filesIn = (dir) =>
  Object.fromEntries(
    readdirSync(dir, { recursive: true, withFileTypes: true }).filter((it) => it.isFile())
      .map(({ parentPath, name }) => [`${parentPath.slice(dir.length)}/${name}`, `${parentPath}/${name}`])
      .map(([name, path]) => [name, Deno.readTextFileSync(path)]),
  );
