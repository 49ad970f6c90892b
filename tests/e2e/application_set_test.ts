import assert from "node:assert/strict";
import { expandApplicationSet } from "../../lib/applicationset/expand.ts";
import { installationOf } from "../../lib/argocd/installation.ts";
import { policyOfSet } from "../../lib/argocd/set_policy.ts";
import { SETTING } from "../../lib/argocd/setting_keys.ts";
import { Failure } from "../../lib/base/fault.ts";
import { parseYaml } from "../../lib/manifest/parse_yaml.ts";
import { readResources } from "../../lib/manifest/resource.ts";
import { diskStore } from "../../lib/repository/store.ts";
import { Tree } from "../../lib/repository/tree.ts";
import { applicationSet, listOf } from "../support/application_sets.ts";
import { link, repo } from "../support/repo.ts";
import { declaredPart, expandInArgoCd, sortedByName } from "./support/application_sets.ts";
import { startArgoCd } from "./support/argocd.ts";
import { startCluster } from "./support/cluster.ts";

const read = (name) => Deno.readTextFileSync(new URL(`application_sets/${name}`, import.meta.url));

const FILES = {
  "README.md": "Plain text",
  "root.yaml": "id: root",
  "apps/web/app.yaml": "id: web",
  "apps/My_App/deep/app.yaml": "\ufeffid: crlf\r\ntext: |\r\n  a\r\n  b\r\n",
  "apps/old/app.yaml": "id: old\n---\nid: second",
  "apps/app.yaml": "id: top",
  "apps/.hidden/app.yaml": "id: hidden",
  "apps/linked": link("web"),
  "link": link("apps"),
  "teams/x/a1/team.yaml": "",
  "teams/y/d1/team.yaml": "",
  "teams/y/z/b1/team.yaml": "",
  "config/a.json": '{"id": "a", "account": 123456789012, "ratio": 0.5, "nothing": null, "none": {}, ' +
    '"nested": {"list": [0, {"k": "v"}]}}',
  "config/deep/b.json": '{"id": "b", "path": "hidden by the path"}',
  "config/list.yaml": "- {id: c, on: yes}\n- {id: d, account: 010}",
  "config/empty.yaml": "",
  "config/link.yaml": link("../root.yaml"),
};

function setsFor(url) {
  return Object.entries(parseYaml(read("sets.yaml").replaceAll("REPO", url)).value).map(([name, spec]) => {
    const { metadata, spec: application = {} } = spec.template;
    const parameters = spec.goTemplate && { parameters: "{{ toJson . }}" };
    const template = {
      metadata: {
        ...metadata,
        name: `${name}-${metadata.name}`,
        annotations: { ...metadata.annotations, ...parameters },
      },
      spec: {
        project: "default",
        destination: { name: "in-cluster" },
        ...!application.sources && { source: { repoURL: url } },
        ...application,
      },
    };
    const identity = { apiVersion: "argoproj.io/v1alpha1", kind: "ApplicationSet" };
    return { ...identity, metadata: { name, namespace: "argocd" }, spec: { ...spec, template } };
  });
}

async function expandInNyl(set, dir, installation) {
  const [resource] = readResources({ file: "set.json", text: JSON.stringify(set) });
  const findTree = () => Promise.resolve(Tree.of(diskStore(dir)));
  const { applications, ...notPreviewed } = await expandApplicationSet(resource, { installation, findTree });
  assert.deepEqual(notPreviewed, { unknowable: [], withoutClusters: [] });
  return sortedByName(applications).map(declaredPart);
}

for (const newGitFileGlobbing of [false, true]) {
  const title = newGitFileGlobbing ? "with the new globbing, files" : "ApplicationSets";
  Deno.test(`${title} give the Applications that Argo CD's controller makes`, async (t) => {
    const origin = repo(FILES);
    origin.commit();
    const sets = setsFor(`file://${origin.dir}`).filter((it) =>
      !newGitFileGlobbing || /by-glob/.test(it.metadata.name)
    );
    const secrets = readResources({ file: "clusters.yaml", text: read("clusters.yaml") });
    const installation = installationOf(secrets, {
      origin: "the test",
      settings: { "applicationsetcontroller.enable.new.git.file.globbing": `${newGitFileGlobbing}` },
    });

    await using cluster = await startCluster();
    await using _argo = await startArgoCd(cluster, {
      applicationSetController: [`--enable-new-git-file-globbing=${newGitFileGlobbing}`],
    });
    await cluster.apply(read("clusters.yaml"));
    const expected = await expandInArgoCd(cluster, sets);

    for (const set of sets) {
      const { name } = set.metadata;
      await t.step(name, async () => {
        if (name.startsWith("fails-")) {
          assert.equal(typeof expected[name], "string");
          await assert.rejects(expandInNyl(set, origin.dir, installation), Failure);
        } else {
          assert.deepEqual(await expandInNyl(set, origin.dir, installation), expected[name]);
          assert.ok(expected[name].length > 0);
        }
      });
    }
  });
}

Deno.test("the controller removes Applications as the notes of a diff say", async () => {
  const policies = {
    default: {},
    keeps: { applicationsSync: "create-update" },
    preserves: { preserveResourcesOnDeletion: true },
  };
  await using cluster = await startCluster();
  await using _argo = await startArgoCd(cluster, { applicationSetController: [] });
  // No controller works off the resources finalizer here, so an Application that deletes its workloads stays in view.
  const fateOf = ({ metadata }) => metadata.name + (metadata.deletionTimestamp ? " deletes its workloads" : "");
  for (
    const [element, fates] of [
      ["a", ["default-a", "keeps-a", "preserves-a"]],
      ["b", ["default-a deletes its workloads", "default-b", "keeps-a", "keeps-b", "preserves-b"]],
    ]
  ) {
    await cluster.apply(
      Object.entries(policies).map(([name, syncPolicy]) => ({
        ...applicationSet(listOf(element), { name: `${name}-{{name}}`, syncPolicy }),
        metadata: { name, namespace: "argocd" },
      })),
    );
    await cluster.waitFor("the Applications", async () => {
      assert.deepEqual((await cluster.list("applications", "argocd")).map(fateOf), fates);
      return true;
    });
  }
});

const POLICY_SETTINGS = [
  {},
  { [SETTING.setPolicy]: "create-only" },
  { [SETTING.setPolicy]: "create-delete", [SETTING.setPolicyOverride]: "true" },
];

for (const settings of POLICY_SETTINGS) {
  Deno.test(`a set updates and deletes as nyl expects, with the settings [${Object.values(settings)}]`, async () => {
    await using cluster = await startCluster();
    // A flag is not the same as its variable here: only a policy in the variable stops sets from overriding it.
    const controllerEnv = {
      ARGOCD_APPLICATIONSET_CONTROLLER_POLICY: settings[SETTING.setPolicy] ?? "",
      ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_POLICY_OVERRIDE: settings[SETTING.setPolicyOverride] ?? "",
    };
    await using _argo = await startArgoCd(cluster, { applicationSetController: [], controllerEnv });
    const policies = [undefined, "sync", "create-only", "create-update", "create-delete"];
    const setsOf = (edition, ...elements) =>
      policies.map((applicationsSync, index) => ({
        ...applicationSet(listOf(...elements), {
          name: `set${index}-{{name}}`,
          syncPolicy: { applicationsSync, preserveResourcesOnDeletion: true },
          template: { info: [{ name: "edition", value: edition }] },
        }),
        metadata: { name: `set${index}`, namespace: "argocd" },
      }));
    const applications = async () =>
      new Map((await cluster.list("applications", "argocd")).map((it) => [it.metadata.name, it]));

    // Once the controller has created the last round's new Application, it has finished the round before.
    const rounds = [["first", "stays", "goes"], ["second", "stays", "new"], ["second", "stays", "new", "newer"]];
    for (const round of rounds) {
      await cluster.apply(setsOf(...round));
      await cluster.waitFor("the new Applications", async () => {
        const found = await applications();
        return policies.every((_, index) => found.has(`set${index}-${round.at(-1)}`));
      });
    }

    const found = await applications();
    const installation = installationOf([], { origin: "the test", settings });
    for (const [index, set] of setsOf("second").entries()) {
      const { updates, deletes } = policyOfSet(set, installation);
      const happened = {
        updates: found.get(`set${index}-stays`).spec.info[0].value === "second",
        deletes: !found.has(`set${index}-goes`),
      };
      assert.deepEqual({ updates, deletes }, happened, `applicationsSync: ${policies[index]}`);
    }
  });
}
