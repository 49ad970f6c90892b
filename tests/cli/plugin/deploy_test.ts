import assert from "node:assert/strict";
import { join, relative } from "node:path";
import yaml from "js-yaml";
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
  const socket = variable(repoServer, "ARGOCD_ASK_PASS_SOCK");
  assert.equal(volumeAt(sidecar, socket), volumeAt(repoServer, socket));
});

Deno.test("the Helm values say the same as the Kustomize component", () => {
  const { configs, repoServer: { env, volumeMounts, extraContainers, volumes } } = read("helm/values.yaml");
  assert.deepEqual(configs.params, read("kustomize/params.yaml").data);
  assert.deepEqual(read("kustomize/repo_server.yaml").spec.template.spec, {
    containers: [{ name: "argocd-repo-server", env, volumeMounts }, { ...extraContainers[0], image: "nyl" }],
    volumes,
  });
});
