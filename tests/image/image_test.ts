// Builds deploy/Dockerfile with buildah, as root and with no network. The two base images are stand-ins, made of this
// machine's programs at the paths that the real images have them.
import assert from "node:assert/strict";
import { chmodSync, cpSync, mkdirSync, readFileSync } from "node:fs";
import { loadAll } from "js-yaml";
import { distDir, thisTarget } from "../../scripts/build/target.ts";
import { projectRoot, tempDir } from "../support/nyl.ts";
import { configMap, folder, release } from "../support/repo.ts";
import { requireTool, runTool } from "../support/tools.ts";

const storage = ["--storage-driver=vfs", `--root=${tempDir()}`, `--runroot=${tempDir()}`];
const buildah = async (...args) => (await runTool("buildah", [...storage, ...args], { cwd: projectRoot })).trim();
const build = (tag, ...args) => buildah("build", "--pull-never", "--isolation=chroot", `--tag=${tag}`, ...args);

/** An image that holds each program in its folder, with the libraries that it loads. */
async function standIn(tag, programs, ...instructions) {
  const { dir } = folder({ Containerfile: ["FROM scratch", "COPY root /", ...instructions].join("\n") });
  const copy = (from, to) => cpSync(Deno.realPathSync(from), `${dir}/root${to}`);
  for (const path of programs) {
    const program = requireTool(path.split("/").at(-1));
    copy(program, path);
    for (const library of await librariesOf(program)) copy(library, library);
  }
  // Any glibc has these, though the programs above may load only some of them.
  for (const library of await librariesOf(`${distDir}/nyl-${thisTarget}`)) copy(library, library);
  mkdirSync(`${dir}/root/tmp`);
  chmodSync(`${dir}/root/tmp`, 0o1777);
  await build(tag, dir);
}

/** ldd fails for a static program. */
const librariesOf = async (program) => (await runTool("ldd", [program]).catch(() => "")).match(/\/\S+/g) ?? [];

const buildSidecar = (tag, base) =>
  build(
    tag,
    "-f",
    "deploy/Dockerfile",
    `--build-arg=ARGOCD_IMAGE=${base}`,
    "--build-arg=SOPS_IMAGE=localhost/sops",
    ".",
  );

Deno.test("the sidecar's image", async (t) => {
  const programs = ["/bin/sh", "/usr/bin/id", "/usr/bin/timeout", "/usr/bin/git", "/usr/local/bin/helm"];
  await standIn("localhost/sops", ["/usr/local/bin/sops"]);
  await standIn("localhost/argocd", [...programs, "/usr/local/bin/kustomize"], "USER 999");
  await buildSidecar("localhost/nyl", "localhost/argocd");
  const container = await buildah("from", "--pull-never", "localhost/nyl");
  const run = (options, ...command) => buildah("run", "--isolation=chroot", ...options, container, "--", ...command);
  const openToAll = async ({ dir }, at) => (await runTool("chmod", ["-R", "a+rwX", dir]), `--volume=${dir}:${at}`);

  await t.step("runs as uid 999, and holds the licences", async () => {
    assert.equal(await run([], "id", "-u"), "999");
    const root = await buildah("mount", container);
    assert.match(readFileSync(`${root}/usr/share/doc/nyl/THIRD_PARTY_LICENSES`, "utf8"), /^minijinja-js \d/m);
  });

  await t.step("starts Argo CD's plugin server, which finds the plugin nyl-v2", async () => {
    const [varFiles, sockets] = [folder(), folder()];
    cpSync(Deno.realPathSync(requireTool("argocd")), `${varFiles.dir}/argocd-cmp-server`);
    const { Cmd } = JSON.parse(await buildah("inspect", "--type=image", "localhost/nyl")).OCIv1.config;
    const mounts = [
      await openToAll(varFiles, "/var/run/argocd"),
      await openToAll(sockets, "/home/argocd/cmp-server/plugins"),
    ];
    const log = await run(mounts, "sh", "-c", 'timeout --signal=KILL 10 "$@" 2>&1; true', "sh", ...Cmd);
    assert.match(log, /serving on \/home\/argocd\/cmp-server\/plugins\/nyl-v2\.sock/);
  });

  await t.step("renders a chart with a secret as the plugin, and builds a kustomization", async () => {
    const fleet = folder({
      "nyl-secrets.yaml": { type: "sops", path: "secrets.yaml" },
      "secrets.yaml": { password: "hunter2" },
      "chart/Chart.yaml": { apiVersion: "v2", name: "web", version: "1.0.0" },
      "chart/templates/settings.yaml": configMap("from-chart", "password: {{ .Values.password }}"),
      "base/kustomization.yaml": { configMapGenerator: [{ name: "from-kustomize", literals: ["a=b"] }] },
      "release.yaml": [release("web"), {
        apiVersion: "nyl.niklasrosenstein.github.com/v1",
        kind: "HelmChart",
        metadata: { name: "web" },
        spec: { chart: { name: "./chart" }, values: { password: "{{ secrets.password }}" } },
      }],
    });
    await runTool("age-keygen", ["-o", "key"], { cwd: fleet.dir });
    const [recipient] = fleet.read("key").match(/age1\w+/);
    await runTool("sops", ["--encrypt", "--in-place", "--age", recipient, "secrets.yaml"], { cwd: fleet.dir });
    const options = [await openToAll(fleet, "/fleet"), "--workingdir=/fleet", "--env=SOPS_AGE_KEY_FILE=/fleet/key"];
    const application = [
      "ARGOCD_APP_NAME=web",
      "ARGOCD_APP_SOURCE_PATH=.",
      "ARGOCD_ENV_NYL_CMP_TEMPLATE_INPUT=release.yaml",
    ];
    const [settings] = loadAll(await run([...options, ...application.map((it) => `--env=${it}`)], "nyl", "cmp"));
    assert.deepEqual([settings.metadata.name, settings.data], ["from-chart", { password: "hunter2" }]);
    assert.match(await run(options, "kustomize", "build", "base"), /name: from-kustomize/);
  });

  await t.step("is not built on a base that lacks kustomize", async () => {
    await standIn("localhost/lacking", programs);
    await assert.rejects(buildSidecar("localhost/unused", "localhost/lacking"), /kustomize: not found/);
  });
});
