import assert from "node:assert/strict";
import { dirname } from "node:path";
import { dump } from "js-yaml";
import { baseEnv, nyl, succeeded, tempDir } from "./nyl.ts";

/** The remote of every test repository. Nothing answers there, and nothing should ask. */
export const REPO_URL = "https://git.invalid/fleet.git";

/** Joins documents, each text or an object, into one file. */
export const yaml = (...documents) =>
  documents.map((it) => typeof it === "string" ? it.replace(/\n?$/, "\n") : dump(it, { lineWidth: -1 })).join("---\n");

export const release = (name, { namespace = "apps", ...spec } = {}) => ({
  apiVersion: "nyl.niklasrosenstein.github.com/v1",
  kind: "NylRelease",
  metadata: { name, namespace },
  ...Object.keys(spec).length > 0 && { spec },
});

export const generator = (source = { path: "apps" }, spec = {}) => ({
  apiVersion: "argocd.nyl.niklasrosenstein.github.com/v1",
  kind: "ApplicationGenerator",
  metadata: { name: "fleet" },
  spec: {
    destination: { server: "https://kubernetes.default.svc", namespace: "argocd" },
    source: { repoURL: REPO_URL, ...source },
    ...spec,
  },
});

/** As text, so that `data` may hold template syntax: `configMap("web", "host: {{ values.host }}")`. */
export const configMap = (name, ...data) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n` +
  (data.length > 0 ? `data:\n${data.map((line) => `  ${line}\n`).join("")}` : "");

export const object = (apiVersion, kind, name, rest = {}) => ({ apiVersion, kind, metadata: { name }, ...rest });

/** A nyl.toml whose default profile has these texts as its values. */
export const projectWith = (values) =>
  `[profile.default.values]\n${Object.entries(values).map(([name, text]) => `${name} = "${text}"\n`).join("")}`;

export const names = (objects) => objects.map((it) => it.metadata.name);

/** The content of a file that is a symbolic link. */
export const link = (target) => ({ [LINK]: target });
const LINK = Symbol("link");

/**
 * A folder of files, with a cache of its own. A file is text, bytes, an object or a list of documents to write as YAML,
 * a `link`, or null to remove it.
 */
export function folder(files = {}, dir = tempDir()) {
  const cache = tempDir();
  const self = {
    dir,
    cache,
    write(changes) {
      for (const [path, content] of Object.entries(changes)) writeFile(`${dir}/${path}`, content);
      return self;
    },
    read: (path) => Deno.readTextFileSync(`${dir}/${path}`),
    git(...args) {
      const command = new Deno.Command("git", { args, cwd: dir, env: baseEnv, clearEnv: true });
      const { success, stdout, stderr } = command.outputSync();
      assert.ok(success, new TextDecoder().decode(stderr));
      return new TextDecoder().decode(stdout).trim();
    },
    /** Writes and commits, and returns the commit. */
    commit(changes = {}) {
      self.write(changes).git("add", "--all");
      self.git("commit", "--quiet", "--allow-empty", "--message", "Change");
      return self.git("rev-parse", "HEAD");
    },
    /** Runs nyl here; `cwd` is relative to the folder. */
    nyl: (args, { cwd = ".", env, ...rest } = {}) =>
      nyl(args, { cwd: `${dir}/${cwd}`, env: { NYL_CACHE_DIR: cache, ...env }, ...rest }),
    /** The objects that a file renders to, which has to succeed. */
    render: async (file, { args = [], ...options } = {}) =>
      JSON.parse(succeeded(await self.nyl(["render", file, "-o", "json", ...args], options))).items,
  };
  return self.write(files);
}

/** A `folder` that is a Git checkout of `url` on the branch main. Nothing is committed yet. */
export function repo(files = {}, url = REPO_URL) {
  const checkout = folder(files);
  checkout.git("init", "--quiet", "--initial-branch=main", "--template=");
  if (url) checkout.git("remote", "add", "origin", url);
  return checkout;
}

function writeFile(path, content) {
  if (content === null) return Deno.removeSync(path, { recursive: true });
  Deno.mkdirSync(dirname(path), { recursive: true });
  if (content[LINK]) Deno.symlinkSync(content[LINK], path);
  else if (content instanceof Uint8Array) Deno.writeFileSync(path, content);
  else Deno.writeTextFileSync(path, typeof content === "string" ? content : yaml(...[content].flat()));
}
