// Argo CD's controller asks a server on loopback, and nyl takes the same answers as samples.

import assert from "node:assert/strict";
import { expandApplicationSet } from "../../lib/applicationset/expand.ts";
import { installationOf } from "../../lib/argocd/installation.ts";
import { readResources } from "../../lib/manifest/resource.ts";
import { parseSamples } from "../../lib/project/samples.ts";
import { clusterSecret } from "../support/application_sets.ts";
import { object } from "../support/repo.ts";
import { startFileServer } from "../support/servers/file_server.ts";
import { declaredPart, expandInArgoCd, sortedByName } from "./support/application_sets.ts";
import { startArgoCd } from "./support/argocd.ts";
import { startCluster } from "./support/cluster.ts";

const SHA = "0123456789abcdef0123456789abcdef01234567";
const BRANCH = "Féat/R&D_it's-a-very-long-name-for-a-branch-that.goes-on-and-on";
const URL = "git@forge.invalid:acme/web.git";
const SAMPLES = {
  pullRequest: [{
    number: 7,
    branch: BRANCH,
    target_branch: "v1.x",
    head_sha: SHA,
    title: "T",
    author: "a",
    labels: ["l"],
  }],
  scmProvider: [
    {
      organization: "acme",
      repository: "web",
      repository_id: 5,
      url: URL,
      branch: "Main_1",
      sha: SHA,
      labels: ["p", "q"],
    },
  ],
  plugin: [{ team: "web", nested: { list: [1, "b"] } }],
  clusterDecisionResource: [{ name: "west", server: "https://west.invalid", clusterName: "west" }],
};
const ANSWERS = {
  "/api/v3/repos/acme/web/pulls": [{
    number: 7,
    title: "T",
    head: { ref: BRANCH, sha: SHA },
    base: { ref: "v1.x" },
    user: { login: "a" },
    labels: [{ name: "l" }],
  }],
  "/api/v3/orgs/acme/repos": [
    { id: 5, name: "web", owner: { login: "acme" }, default_branch: "Main_1", ssh_url: URL, topics: ["p", "q"] },
  ],
  "/api/v3/repos/acme/web/branches/Main_1": { name: "Main_1", commit: { sha: SHA } },
  "/api/v1/getparams.execute": { output: { parameters: SAMPLES.plugin } },
};
const OLD_STYLE = "{{number}} {{branch_slug}} {{head_short_sha}} {{labels}} {{short_sha_7}} {{branchNormalized}} " +
  "{{nested.list.0}} {{generator.input.parameters.size}} {{server}} {{values.own}}";

const inArgoCd = (apiVersion, kind, name, rest) => ({
  ...object(apiVersion, kind, name, rest),
  metadata: { name, namespace: "argocd" },
});

function setOf(kind, generator, goTemplate) {
  const name = `${kind.toLowerCase()}-${goTemplate}`;
  const values = { own: goTemplate ? "{{ .branch }}" : "{{branch}}" };
  const template = {
    metadata: { name, annotations: { parameters: goTemplate ? "{{ toJson . }}" : OLD_STYLE } },
    spec: { project: "default", destination: { name: "in-cluster" }, source: { repoURL: URL } },
  };
  const spec = { goTemplate, generators: [{ [kind]: { ...generator, values } }], template };
  return inArgoCd("argoproj.io/v1alpha1", "ApplicationSet", name, { spec });
}

/** A custom resource whose status lists clusters, and the ConfigMap that says where. */
async function deployDecision(cluster) {
  const schema = { openAPIV3Schema: { "type": "object", "x-kubernetes-preserve-unknown-fields": true } };
  await cluster.apply([object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "decisions.example.test", {
    spec: {
      group: "example.test",
      scope: "Namespaced",
      names: { kind: "Decision", plural: "decisions" },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  })]);
  await cluster.kubectl(["wait", "--for=condition=Established", "crd/decisions.example.test"]);
  const data = { apiVersion: "example.test/v1", kind: "decisions", statusListKey: "chosen", matchKey: "clusterName" };
  await cluster.apply([
    inArgoCd("example.test/v1", "Decision", "placed", { status: { chosen: [{ clusterName: "west" }] } }),
    inArgoCd("v1", "ConfigMap", "decisions", { data }),
    clusterSecret("west"),
  ]);
}

Deno.test("samples give the parameters that Argo CD makes of a server's answers", async () => {
  const routes = Object.entries(ANSWERS).map(([path, answer]) => [path, () => Response.json(answer)]);
  await using server = await startFileServer(Object.fromEntries(routes), { tls: false });
  const generators = {
    pullRequest: { github: { owner: "acme", repo: "web", api: server.url } },
    scmProvider: { github: { organization: "acme", api: server.url } },
    plugin: { configMapRef: { name: "service" }, input: { parameters: { size: "large" } } },
    clusterDecisionResource: { configMapRef: "decisions", name: "placed" },
  };
  const sets = Object.entries(generators).flatMap(([kind, it]) => [setOf(kind, it, true), setOf(kind, it, false)]);

  await using cluster = await startCluster();
  await using _argo = await startArgoCd(cluster, { applicationSetController: [] });
  await deployDecision(cluster);
  await cluster.apply([
    inArgoCd("v1", "ConfigMap", "service", { data: { baseUrl: server.url, token: "$service:token" } }),
    inArgoCd("v1", "Secret", "service", { stringData: { token: "any" } }),
  ]);
  const expected = await expandInArgoCd(cluster, sets);

  const { samples } = parseSamples(JSON.stringify({ samples: SAMPLES }), "samples.json").bySet;
  const actual = {};
  for (const set of sets) {
    const [resource] = readResources({ file: "set.json", text: JSON.stringify(set) });
    const { applications } = await expandApplicationSet(resource, { installation: installationOf([]), samples });
    assert.equal(applications.length, 1);
    actual[set.metadata.name] = sortedByName(applications).map(declaredPart);
  }
  assert.deepEqual(actual, expected);
});
