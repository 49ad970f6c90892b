import assert from "node:assert/strict";
import { join, relative } from "node:path";
import yaml from "js-yaml";
import { chartFolder, helmChart } from "../../support/charts.ts";
import { blocksOf } from "../../support/markdown.ts";
import { failed } from "../../support/nyl.ts";
import { configMap, folder, link, repo } from "../../support/repo.ts";
import { startChartRepository } from "../../support/servers/chart_repository.ts";
import { startOciRegistry } from "../../support/servers/oci_registry.ts";
import { needs, runTool } from "../../support/tools.ts";

const deploy = join(import.meta.dirname, "../../../deploy");
const read = (path) => yaml.load(Deno.readTextFileSync(join(deploy, path)));

const argoCd = `
apiVersion: v1
kind: ConfigMap
metadata: { name: argocd-cmd-params-cm }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: argocd-repo-server }
spec:
  template:
    spec:
      containers:
        - { name: argocd-repo-server, image: argocd, volumeMounts: [{ name: tmp, mountPath: /tmp }] }
      volumes: [{ name: tmp }, { name: var-files }, { name: plugins }, { name: ssh-known-hosts }, { name: tls-certs }]
`;

async function installWithComponent() {
  const dir = await Deno.realPath(await Deno.makeTempDir());
  const kustomization = {
    namespace: "argocd",
    resources: ["argocd.yaml"],
    components: [relative(dir, join(deploy, "kustomize"))],
    images: [{ name: "nyl", newName: "example.com/nyl", newTag: "1" }],
  };
  try {
    await Deno.writeTextFile(join(dir, "argocd.yaml"), argoCd);
    await Deno.writeTextFile(join(dir, "kustomization.yaml"), JSON.stringify(kustomization));
    const [params, deployment] = yaml.loadAll(await runTool("kustomize", ["build", dir]));
    return { params: params.data, ...deployment.spec.template.spec };
  } finally {
    await Deno.remove(dir, { recursive: true });
  }
}

const variable = (container, name) => container.env.find((entry) => entry.name === name).value;
const volumeAt = (container, path) =>
  container.volumeMounts.find(({ mountPath }) => `${path}/`.startsWith(`${mountPath}/`)).name;

Deno.test("the Kustomize component adds a sidecar with volumes of its own", needs("kustomize"), async () => {
  const { params, containers: [repoServer, sidecar], volumes } = await installWithComponent();
  assert.deepEqual([repoServer.image, sidecar.image], ["argocd", "example.com/nyl:1"]);
  assert.equal(params["reposerver.plugin.use.manifest.generate.paths"], "true");
  assert.deepEqual(sidecar.volumeMounts.filter(({ name }) => !volumes.some((volume) => volume.name === name)), []);
  assert.notEqual(volumeAt(sidecar, "/tmp"), volumeAt(repoServer, "/tmp"));
  assert.equal(volumeAt(sidecar, variable(sidecar, "NYL_CACHE_DIR")), "nyl-cache");
  assert.deepEqual([sidecar.securityContext.runAsNonRoot, sidecar.securityContext.runAsUser], [true, undefined]);
  const socket = variable(repoServer, "ARGOCD_ASK_PASS_SOCK");
  assert.equal(volumeAt(sidecar, socket), volumeAt(repoServer, socket));
});

/** What a container would see at the paths that the sidecar's variables name, given the files of some Secrets. */
async function sidecarEnvWith(secrets) {
  const { containers: [, sidecar], volumes } = await installWithComponent();
  const mounts = folder();
  for (const { name, mountPath } of sidecar.volumeMounts) {
    const { secretName, optional } = volumes.find((volume) => volume.name === name).secret ?? {};
    assert.ok(!secretName || optional);
    folder(secrets[secretName] ?? {}, mounts.dir + mountPath);
  }
  return Object.fromEntries(sidecar.env.map(({ name, value }) => [name, mounts.dir + value]));
}

async function registryLoginFromManual(host, { username, password }) {
  const { body } = blocksOf("docs/argocd.md").find(({ body }) => body.includes("auths"));
  const { dir, read } = folder();
  const script = body.replace("registry.example.com", host);
  await runTool("sh", ["-c", script], { cwd: dir, env: { USERNAME: username, PASSWORD: password } });
  return read("config.json");
}

Deno.test(
  "a SOPS key and Helm credentials, and a private CA, reach a render",
  needs("kustomize", "helm", "sops", "jq"),
  async () => {
    const auth = { username: "me", password: "hunter2" };
    await using http = await startChartRepository([chartFolder("queue")], { auth });
    await using oci = await startOciRegistry([chartFolder("store")], { auth });
    const key = await runTool("age-keygen", []);
    const encrypt = ["encrypt", "--age", /age1\w+/.exec(key)[0], "--filename-override", "secrets.yaml"];
    const fleet = repo({
      "nyl-secrets.yaml": "type: sops\npath: secrets.yaml\n",
      "secrets.yaml": await runTool("sops", encrypt, { stdin: "token: opened\n" }),
      "r.yaml": [
        configMap("secret", "token: {{ secrets.token }}"),
        helmChart("http", { repository: http.url, name: "queue", version: "1.0.0" }),
        helmChart("oci", { repository: `${oci.repository}/store`, version: "1.0.0" }),
      ],
    });
    failed(
      await fleet.nyl(["render", "r.yaml"], { env: { ...http.env, ...await sidecarEnvWith({}) } }),
      "cannot decrypt",
    );

    const env = await sidecarEnvWith({
      "nyl-sops": { "keys.txt": key },
      "nyl-helm": {
        "repositories.yaml": { repositories: [{ name: "ours", url: http.url, ...auth }] },
        "config.json": await registryLoginFromManual(new URL(oci.url).host, auth),
      },
    });
    // The servers' CA is known only as Argo CD's, in the volume tls-certs.
    const ARGOCD_TLS_DATA_PATH = folder({ "127.0.0.1": link(http.caFile) }).dir;
    const objects = await fleet.render("r.yaml", { env: { ...env, ARGOCD_APP_NAME: "web", ARGOCD_TLS_DATA_PATH } });
    assert.deepEqual([objects.length, objects[0].data], [3, { token: "opened" }]);
  },
);

Deno.test("the Helm values say the same as the Kustomize component", needs("helm"), async () => {
  // The argo-cd chart passes extraContainers through tpl in the same way.
  const chart = folder({
    "Chart.yaml": "apiVersion: v2\nname: argo-cd\nversion: 1.0.0\n",
    "templates/a.yaml": "kind: Pod\ncontainers: {{- tpl (toYaml .Values.repoServer.extraContainers) $ | nindent 2 }}",
  });
  const args = ["template", chart.dir, "-f", join(deploy, "helm/values.yaml"), "--set", "nyl.image=nyl"];
  const { containers } = yaml.load(await runTool("helm", args));
  const { configs, repoServer: { env, volumeMounts, volumes } } = read("helm/values.yaml");
  assert.deepEqual(configs.params, read("kustomize/params.yaml").data);
  assert.deepEqual(read("kustomize/repo_server.yaml").spec.template.spec, {
    containers: [{ name: "argocd-repo-server", env, volumeMounts }, ...containers],
    volumes,
  });
  assert.deepEqual(containers[0].resources.limits, { cpu: "4", memory: "4Gi" });
});
