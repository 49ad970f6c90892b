import { type Case, counts } from "./case.ts";
import { checkout, REPO_URL, workload } from "./fixtures.ts";

const FILES = 30_000;
const FILES_A_FOLDER = 10;
const APPLICATIONS = 20;

function application(name: string): string {
  return `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: ${name}, namespace: argocd}
spec:
  project: default
  source: {repoURL: "${REPO_URL}", path: services/${name}}
  destination: {name: in-cluster, namespace: ${name}}
`;
}

/** A kustomization and its manifests. */
function service(name: string): [string, string][] {
  const files = Array.from({ length: FILES_A_FOLDER - 1 }, (_, at) => `${at}.yaml`);
  return [
    [`services/${name}/kustomization.yaml`, `resources:\n${files.map((file) => `  - ${file}\n`).join("")}`],
    ...files.map((file, at): [string, string] => [`services/${name}/${file}`, workload(`${name}-${at}`, "test", "1")]),
  ];
}

/** Few of the folders are deployed, so that the time is that of the search and not of following the root. */
export function roots(dir: string, nyl: string): Case[] {
  const names = Array.from({ length: FILES / FILES_A_FOLDER }, (_, at) => `app-${at}`);
  const applications = names.slice(0, APPLICATIONS).map((name) => [`argocd/${name}.yaml`, application(name)]);
  const cwd = checkout(dir, Object.fromEntries([...names.flatMap(service), ...applications]), true);
  return [{
    work: "Find the roots in 30,000 files",
    nyl: { argv: [nyl, "roots"], cwd },
    peer: { name: "`git grep`", argv: ["git", "grep", "-l", "kind: Application"], cwd, target: 1 / 2 },
    check(ours, theirs) {
      counts('path = "argocd"', 1)(ours);
      counts("\n", APPLICATIONS)(theirs);
    },
  }];
}
