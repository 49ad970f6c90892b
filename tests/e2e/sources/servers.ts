// The chart repositories, the registry and the Git servers that the cases name.

import { chartFolder, reporting } from "../../support/charts.ts";
import { configMap, link, repo } from "../../support/repo.ts";
import { startChartRepository } from "../../support/servers/chart_repository.ts";
import { startFileServer } from "../../support/servers/file_server.ts";
import { startGitServer } from "../../support/servers/git_server.ts";
import { startOciRegistry } from "../../support/servers/oci_registry.ts";
import { startServer } from "../../support/servers/server.ts";
import { annotating, deployment } from "../../support/sources.ts";
import { object } from "./case.ts";

/** The files of a chart that prints all that it is told. */
export const PROBE = {
  "values.yaml": { from: "chart", kept: { a: 1, b: 2 } },
  "values-inner.yaml": { from: "inner" },
  "templates/main.yaml": reporting(
    "values: {{ toJson .Values | quote }}",
    "namespace: {{ .Release.Namespace }}",
    "kubernetes: {{ .Capabilities.KubeVersion.Version }}",
    'widgets: "{{ .Capabilities.APIVersions.Has `example.test/v1` }}"',
    'budgets: "{{ .Capabilities.APIVersions.Has `policy/v1/PodDisruptionBudget` }}"',
    "version: {{ .Chart.Version }}",
  ),
  "templates/test.yaml": object("test", { annotations: { "helm.sh/hook": "test" } }),
  "crds/widget.yaml": {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.test" },
    spec: { group: "example.test", scope: "Cluster", names: { kind: "Widget", plural: "widgets" } },
  },
  "values.schema.json": JSON.stringify({ properties: { count: { type: "integer" } } }),
};

export async function startServers(argo) {
  await using stack = new AsyncDisposableStack();
  const probe = chartFolder("probe", PROBE);
  const queue = chartFolder("queue", { "values.yaml": "{}" });

  const charts = stack.use(await startChartRepository([probe, queue]));
  await charts.publish(probe, "1.2.0");
  for (const version of ["1.1.0", "2.0.0", "3.0.0-rc.1"]) await charts.publish(queue, version);
  const plainCharts = stack.use(await startChartRepository([probe, queue], { tls: false }));
  const privateCharts = stack.use(await startChartRepository([queue], { auth: { username: "a", password: "b" } }));
  const busy = stack.use(await startFileServer({ "/index.yaml": () => new Response("Busy", { status: 502 }) }));

  const registry = stack.use(await startOciRegistry([probe, queue]));
  await registry.publish(queue, "1.1.0");
  registry.routes["/v2/charts/probe/manifests/latest"] = registry.routes["/v2/charts/probe/manifests/1.0.0"];
  const files = stack.use(
    await startFileServer({ "/values.yaml": "from: a server\n", "/manifest.yaml": configMap("served") }, {
      tls: false,
    }),
  );
  const other = stack.use(await startGitServer(otherRepository().dir, { tls: false }));
  // The same repository at a URL that has the usual two segments, and no ".git".
  const hosted = stack.use(
    await startServer((request) => {
      const { pathname, search } = new URL(request.url);
      return fetch(new Request(other.url + pathname.replace(/^\/org/, "") + search, request));
    }, { tls: false }),
  );
  const linking = repo({ "plain/a.yaml": configMap("a"), "values.yaml": "a: 1\n", "out": link("/etc") }, null);
  linking.commit();
  const linked = stack.use(await startGitServer(linking.dir, { tls: false }));

  argo.trust("tls", "127.0.0.1", Deno.readTextFileSync(registry.caFile));
  await argo.addRepository(registry.repository.replace("oci://", ""), { type: "helm", name: "r", enableOCI: "true" });
  await argo.addRepository(`${registry.repository}/probe`, { type: "oci" });
  await argo.addRepository(privateCharts.url, { type: "helm", name: "private", username: "a", password: "b" });

  const owned = stack.move();
  return {
    env: registry.env,
    chartRepository: charts.url,
    plainChartRepository: plainCharts.url,
    privateChartRepository: privateCharts.url,
    busyChartRepository: busy.url,
    registry: registry.repository,
    fileServer: files.url,
    otherRepository: other.repoUrl,
    hostedRepository: `${hosted.url}/org/repo`,
    repositoryWithLink: linked.repoUrl,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** Each tag and branch is at another commit, but for v1 and v1.0.0, which are both at the first. */
function otherRepository() {
  const at = (version) => ({ "values.yaml": { other: version }, "plain/a.yaml": configMap("a", `at: ${version}`) });
  const other = repo({
    ...at("first"),
    "base/kustomization.yaml": { resources: ["api.yaml"] },
    "base/api.yaml": deployment("api"),
    "overlay/kustomization.yaml": { resources: ["../base"], namePrefix: "v1-" },
    "component/kustomization.yaml": annotating("tagged"),
  }, null);
  other.git("tag", "v1", other.commit());
  other.git("tag", "--annotate", "--message", "Release", "v1.0.0");
  other.git("tag", "v1.1.0", other.commit({ ...at("second"), "base/api.yaml": deployment("api", "nginx:2") }));
  other.git("branch", "release", other.commit(at("released")));
  other.git("branch", "v1.x", other.commit({ "base/api.yaml": deployment("api", "nginx:3") }));
  other.commit({ ...at("third"), "overlay": null, "component/kustomization.yaml": annotating("tip") });
  return other;
}
