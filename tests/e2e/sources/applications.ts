// The Application itself: what makes it invalid, its revisions, several sources, and what a parent's sync does to it.

import { chart } from "../../support/charts.ts";
import { configMap } from "../../support/repo.ts";
import { deployment } from "../../support/sources.ts";
import { agrees, fails, givesNothing, notPreviewed, stricter } from "./case.ts";
import { PROBE } from "./servers.ts";

const files = {
  ...chart("probe", PROBE),
  "plain/a.yaml": configMap("a", "from: plain"),
  "second/a.yaml": configMap("a", "from: second"),
  "base/kustomization.yaml": { resources: ["web.yaml"], namePrefix: "k-" },
  "base/web.yaml": deployment("web"),
  "envs/prod.yaml": { from: "prod" },
  "envs/several-variable-first.yaml": { from: "its name" },
  "release/web.yaml": configMap("from-nyl", "sum: '{{ 1 + 1 }}'"),
};

const plain = { path: "plain" };
const to = (destination) => ({ spec: { destination } });
const LOCAL = "https://kubernetes.default.svc";
const nyl = {
  path: "release",
  plugin: { name: "nyl-v2", env: [{ name: "NYL_CMP_TEMPLATE_INPUT", value: "web.yaml" }] },
};

const validating = {
  "spec-no-path": fails(/are required/, {}),
  "spec-empty-path": fails(/are required/, { path: "" }),
  "spec-empty-url": fails(/are required/, { ...plain, repoURL: "" }),
  "spec-only-ref": fails(/are required/, { ref: "values" }),
  "spec-no-source": fails(/are required/, plain, { spec: { source: undefined } }),
  "spec-empty-list": agrees(plain, { spec: { sources: [] } }),
  "spec-list-beats-source": agrees([{ path: "second" }], { spec: (repoURL) => ({ source: { repoURL, ...plain } }) }),
  "spec-no-revision": agrees({ ...plain, targetRevision: "" }),
  "spec-number-revision": fails(/must be of type string/, { ...plain, targetRevision: 1.1 }),
  "spec-text-for-flag": fails(/must be of type boolean/, { ...plain, directory: { recurse: "true" } }),
  "spec-null-section": agrees({ path: "probe", directory: null }),
  "spec-named-source": agrees({ ...plain, name: "main" }),
  "spec-unknown-field": notPreviewed({ path: "probe", helm: { valuesFiles: ["/envs/prod.yaml"] } }),
  "spec-other-plugin": notPreviewed({ ...plain, plugin: { name: "helmfile" } }),
  "spec-discovered-plugin": notPreviewed({ ...plain, plugin: {} }),
  "spec-nyl": agrees(nyl),
  "spec-nyl-and-directory": fails(/multiple application sources/, { ...nyl, directory: { recurse: true } }),
  "spec-nyl-and-empty-directory": agrees({ ...nyl, directory: { recurse: false } }),
  "destination-name": agrees(plain, to({ name: "in-cluster", namespace: "shop" })),
  "destination-slash": agrees(plain, to({ server: `${LOCAL}/`, namespace: "shop" })),
  "destination-empty-name": agrees(plain, to({ name: "", server: LOCAL, namespace: "shop" })),
  "destination-both": fails(/both name and server/, plain, to({ name: "in-cluster", server: LOCAL })),
  "destination-neither": fails(/server missing/, plain, to({ namespace: "shop" })),
  "hydrator-no-branch": fails(/targetBranch/, plain, {
    spec: (repoURL) => ({
      sourceHydrator: {
        drySource: { repoURL, targetRevision: "HEAD", ...plain },
        syncSource: { targetBranch: "", path: "a" },
      },
    }),
  }),
};

const withNull = { path: "probe", helm: { valuesObject: { kept: { a: null }, list: [{ b: null }] } } };

const children = {
  "child-null-lost": agrees(withNull, { parent: [] }),
  "child-null-in-list": agrees([withNull, plain], { parent: [] }),
  "child-null-server-side": agrees(withNull, { parent: ["ServerSideApply=true"] }),
  "child-null-replace": agrees(withNull, { parent: ["Replace=true"] }),
};

export function applicationGroups({ chartRepository, registry, otherRepository, repositoryWithLink }) {
  const other = (targetRevision, more = plain) => ({ repoURL: otherRepository, targetRevision, ...more });
  const published = (...valueFiles) => ({
    repoURL: chartRepository,
    chart: "probe",
    targetRevision: "1.0.0",
    helm: { valueFiles },
  });
  const inGit = (...valueFiles) => ({ path: "probe", helm: { valueFiles } });
  const values = { ref: "values" };
  const movedOn = {
    prepare(fleet) {
      fleet.git("tag", "v1");
      fleet.commit({ "envs/prod.yaml": { from: "a later commit" } });
    },
  };

  const revisions = {
    "revision-head": agrees(other("HEAD")),
    "revision-branch": agrees(other("release")),
    "revision-full-branch": agrees(other("refs/heads/release")),
    "revision-tag": agrees(other("v1.1.0")),
    "revision-annotated-tag": agrees(other("v1.0.0")),
    "revision-full-tag": agrees(other("refs/tags/v1")),
    "revision-range": agrees(other("1.*")),
    "revision-range-before-branch": agrees(other("v1.x")),
    "revision-own-tag": agrees({ ...inGit("/envs/prod.yaml"), targetRevision: "v1" }, movedOn),
    "revision-own-branch": agrees({ ...plain, targetRevision: "main" }),
    "revision-without-suffix": agrees({ ...other("v1"), repoURL: otherRepository.replace(/\.git$/, "") }),
    "revision-unknown": fails(/unable to resolve/, other("none")),
    "revision-lower-head": fails(/unable to resolve/, other("head")),
    "revision-with-remote": fails(/unable to resolve/, other("origin/release")),
    "revision-version-without-v": fails(/unable to resolve/, other("1.1.0")),
    "revision-empty-range": fails(/unable to resolve/, other("9.*")),
    "revision-unknown-commit": fails(/checkout|not our ref|fetch/, other("a".repeat(40))),
    "revision-own-unknown": fails(/unable to resolve/, { ...plain, targetRevision: "none" }),
    "revision-lacks-path": fails(/does not exist/, other("HEAD", { path: "overlay" })),
    "repository-with-link": fails(/out-of-bounds/, { repoURL: repositoryWithLink, ...plain }),
    "chart-without-revision": fails(/targetRevision is required/, { ...published(), targetRevision: "" }),
    "oci-without-path": fails(/are required/, { repoURL: `${registry}/probe`, targetRevision: "1.0.0" }),
  };
  const several = {
    "several-values": agrees([
      published("$values/envs/prod.yaml", "$other/values.yaml"),
      values,
      other("v1", { ref: "other" }),
    ]),
    "several-file-parameter": agrees([
      { ...published(), helm: { fileParameters: [{ name: "motd", path: "$values/plain/a.yaml" }] } },
      values,
    ]),
    "several-pattern": agrees([published("$values/envs/p*.yaml"), values]),
    "several-kinds": agrees([inGit("$plain/envs/prod.yaml"), { ...plain, ref: "plain" }, { path: "base" }, nyl]),
    "several-last-wins": agrees([plain, { path: "second" }]),
    "several-only-refs": givesNothing([values, { ref: "more" }]),
    "several-of-one": agrees([plain]),
    "several-two-revisions": agrees([other("v1"), other("HEAD", { path: "base" })]),
    "several-empty-directory": givesNothing([{ path: "web", directory: { recurse: false } }], { files: chart("web") }),
    "several-empty-directory-on-kustomization": agrees([{ path: "base", directory: { recurse: false } }]),
    "several-empty-helm": fails(/Chart.yaml/, [{ ...plain, helm: {} }]),
    "several-empty-kustomize": fails(/unable to find one of/, [{ ...plain, kustomize: {} }]),
    "several-two-empty-sections": fails(/multiple application sources/, [{ path: "probe", helm: {}, directory: {} }]),
    "several-no-path": fails(/are required/, [plain, {}]),
    "several-one-fails": fails(/does not exist/, [plain, { path: "none" }]),
    "ref-unknown": fails(/not one of the available/, [published("$value/envs/prod.yaml"), values]),
    "ref-none": fails(/no source has a 'ref'/, [inGit("$values/envs/prod.yaml"), plain]),
    "ref-unknown-but-optional": fails(/not one of the available/, [
      { path: "probe", helm: { valueFiles: ["$none/a.yaml"], ignoreMissingValueFiles: true } },
      values,
    ]),
    "ref-variable": fails(/not one of the available/, [inGit("$ARGOCD_APP_NAME.yaml"), values]),
    "several-variable-first": agrees([published("$values/envs/$ARGOCD_APP_NAME.yaml"), values]),
    "ref-repeated": fails(/same `ref` key/, [plain, values, values]),
    "ref-dotted": fails(/special characters/, [plain, { ref: "my.values" }]),
    "ref-dashes": agrees([published("$my-values_1/envs/prod.yaml"), { ref: "my-values_1" }]),
    "ref-ignores-path": fails(/no such file/, [published("$values/prod.yaml"), { ...values, path: "envs" }]),
    "ref-outside": fails(/outside repository root/, [published("$values/../a.yaml"), values]),
    "ref-missing-optional": agrees([{
      ...published(),
      helm: { valueFiles: ["$values/no.yaml"], ignoreMissingValueFiles: true },
    }, values]),
    "ref-to-chart": fails(/not yet not supported/, [inGit("$values/values.yaml"), { ...published(), ...values }]),
    "ref-unknown-revision": fails(/unable to resolve|failed to get git client/, [
      published("$values/values.yaml"),
      other("none", values),
    ]),
    "ref-unused-unknown-revision": fails(/unable to resolve/, [plain, other("none", values)]),
    "ref-other-revision": fails(/different revision/, [inGit("$values/envs/prod.yaml"), {
      ...values,
      targetRevision: "v1",
    }], movedOn),
    "ref-same-commit": agrees([inGit("$values/envs/prod.yaml"), { ...values, targetRevision: "main" }]),
    "ref-two-revisions": stricter("Argo CD reads both files at the first revision, without a word", [
      published("$a/values.yaml", "$b/values.yaml"),
      other("v1", { ref: "a" }),
      other("v1.1.0", { ref: "b" }),
    ]),
    "ref-two-names-of-a-commit": agrees([
      published("$a/values.yaml", "$b/values.yaml"),
      other("v1", { ref: "a" }),
      other("v1.0.0", { ref: "b" }),
    ]),
    "ref-repository-with-link": fails(/out-of-bounds/, [published("$values/values.yaml"), {
      repoURL: repositoryWithLink,
      ...values,
    }]),
  };
  return [{ files, cases: { ...validating, ...revisions, ...several, ...children } }];
}
