import { existsSync } from "node:fs";
import { spawnNyl, succeeded, tempDir } from "../../support/nyl.ts";
import { folder, release } from "../../support/repo.ts";
import { requireTool, toolPath } from "../../support/tools.ts";

export const PART_OF = "applyset.kubernetes.io/part-of";

export const object = (apiVersion, kind, name, { metadata, ...rest } = {}) => (
  { apiVersion, kind, metadata: { name, ...metadata }, ...rest }
);
export const settings = (name, data = {}, metadata = {}) => object("v1", "ConfigMap", name, { metadata, data });
export const secret = (name, stringData = {}) => object("v1", "Secret", name, { stringData });
export const account = (name, metadata) => object("v1", "ServiceAccount", name, { metadata });
export const namespace = (name, metadata) => object("v1", "Namespace", name, { metadata });
export const podSpec = (spec = {}, container = {}) => (
  { containers: [{ name: "main", image: "app:1", ...container }], ...spec }
);
export const deployment = (name, pod = podSpec(), spec = {}) =>
  object("apps/v1", "Deployment", name, {
    spec: { selector: { matchLabels: { name } }, template: { metadata: { labels: { name } }, spec: pod }, ...spec },
  });

/** Defines `Widget` in `group`, with these text fields in its spec. */
export function widgetCrd(group, { scope = "Namespaced", fields = ["size"], versions = ["v1"] } = {}) {
  const spec = { type: "object", properties: Object.fromEntries(fields.map((name) => [name, { type: "string" }])) };
  const schema = { openAPIV3Schema: { type: "object", properties: { spec } } };
  return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `widgets.${group}`, {
    spec: {
      group,
      scope,
      names: { kind: "Widget", plural: "widgets" },
      versions: versions.map((name, index) => ({ name, served: true, storage: index === 0, schema })),
    },
  });
}

/**
 * A release in a folder and a namespace of its own, unless `home` names one. `set` gives it objects, and the other
 * methods run nyl on it against `cluster`.
 */
export function liveRelease(cluster, name, { home = name, files = {}, env: ownEnv = {} } = {}) {
  const dir = folder(files);
  const run = (command) => (args = [], { env, ...options } = {}) =>
    dir.nyl([command, "release.yaml", ...args], { env: { ...cluster.env, ...ownEnv, ...env }, ...options });
  const self = {
    dir,
    set(...objects) {
      dir.write({ "release.yaml": [release(name, { namespace: home }), ...objects] });
      return self;
    },
    apply: run("apply"),
    diff: run("diff"),
    /** Sets the objects and applies them, which has to succeed. */
    deploy: async (objects, args) => succeeded(await self.set(...objects).apply(args)),
    /** The names of the objects of a core kind in the namespace, without the release's record. */
    names: async (plural) =>
      (await cluster.api(`/api/v1/namespaces/${home}/${plural}`)).items.map((it) => it.metadata.name)
        .filter((found) => !found.startsWith("nyl.")),
    get: (kind, objectName) => cluster.get(kind, objectName, home),
    record: async () => (await cluster.api(`/api/v1/namespaces/${home}/configmaps/nyl.${name}`)).metadata,
    recordedKinds: async () => (await self.record()).annotations["applyset.kubernetes.io/contains-group-kinds"],

    /**
     * Starts an apply, and holds back its `nth` kubectl call whose arguments match the extended regular expression.
     * With `andLater`, the matching calls after it wait too. Gives undefined if the apply ends without one.
     */
    async applyUntil(pattern, args = [], nth = 1, { andLater = false } = {}) {
      const spy = spyOnKubectl(pattern, nth, andLater);
      const env = { ...cluster.env, ...spy.env, NYL_CACHE_DIR: dir.cache };
      const child = spawnNyl(["apply", "release.yaml", ...args], { cwd: dir.dir, env });
      let result;
      const decode = (bytes) => new TextDecoder().decode(bytes);
      const ended = child.output().then(({ code, stdout, stderr }) =>
        result = { code, stdout: decode(stdout), stderr: decode(stderr) }
      );
      await cluster.waitFor("the apply to pause or end", () => result || spy.isHolding(), { intervalMs: 20 });
      if (result) return void succeeded(result);
      return {
        resume: () => (spy.answer("go"), ended),
        kill: () => (child.kill("SIGKILL"), spy.answer("drop"), ended),
      };
    },
  };
  return self;
}

/** Stands in front of the real kubectl, notes each call, and can hold one back. */
export function spyOnKubectl(pattern = "^$", nth = 1, andLater = false) {
  const dir = tempDir();
  const script = `#!/bin/sh
cd '${dir}'
echo "$*" >>calls
if echo "$*" | grep -Eq -- '${pattern}' && [ "$(grep -Ec -- '${pattern}' calls)" -ge ${nth} ] &&
  mkdir ${andLater ? "-p" : ""} held 2>/dev/null
then
  until [ -e go ] || [ -e drop ] || [ ! -e '${dir}' ]; do sleep 0.02; done
  [ -e go ] || exit 1
fi
exec '${requireTool("kubectl")}' "$@"
`;
  Deno.writeTextFileSync(`${dir}/kubectl`, script, { mode: 0o755 });
  return {
    env: { PATH: `${dir}:${toolPath}` },
    calls: () => Deno.readTextFileSync(`${dir}/calls`).trimEnd().split("\n"),
    isHolding: () => existsSync(`${dir}/held`),
    answer: (word) => Deno.writeTextFileSync(`${dir}/${word}`, ""),
  };
}

/** A kubeconfig for `cluster`, changed by `edit`. */
export function editedKubeconfig(cluster, edit) {
  const config = JSON.parse(Deno.readTextFileSync(cluster.kubeconfig));
  edit(config);
  const path = `${tempDir()}/config`;
  Deno.writeTextFileSync(path, JSON.stringify(config), { mode: 0o600 });
  return path;
}
