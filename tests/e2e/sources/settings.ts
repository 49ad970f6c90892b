// The settings of argocd-cm. Each group's are applied to Argo CD, and deployed by the root that nyl is given.

import { chart } from "../../support/charts.ts";
import { configMap } from "../../support/repo.ts";
import { argoCdConfig, deployment } from "../../support/sources.ts";
import { agrees, fails, givesNothing, notPreviewed, object } from "./case.ts";

const INSTANCE = "app.kubernetes.io/instance";

const files = {
  ...chart("charts/web", { "values.yaml": "{}", "plain.yaml": configMap("beside-the-chart") }),
  "charted/kustomization.yaml": { helmCharts: [{ name: "web", releaseName: "a" }] },
  ...chart("charted/charts/web", { "values.yaml": "{}" }),
  "outside/kustomization.yaml": { resources: ["../mixed/web.yaml"] },
  "base/kustomization.yaml": { resources: ["a.yaml"], namePrefix: "k-" },
  "base/a.yaml": configMap("a"),
  "mixed/web.yaml": deployment("web"),
  "mixed/others.yaml": [
    object("labelled", { labels: { [INSTANCE]: "release", "example.test/app": "release" } }),
    { ...object("web"), kind: "Endpoints" },
    { ...object("backup"), apiVersion: "velero.example.test/v1", kind: "Backup" },
  ],
  "null-label/a.yaml": object("a", { labels: { note: null } }),
  "null-annotation/a.yaml": object("a", { annotations: { note: null } }),
};

const mixed = { path: "mixed" };
const withFile = (url) => ({ path: "charts/web", helm: { valueFiles: [url] } });
const group = (settings, cases, more) => ({ files, settings, cases, ...more });
const filters = (...list) => JSON.stringify(list);

export const settingGroups = ({ fileServer }) => [
  group(undefined, {
    "default-no-helm": fails(/--enable-helm/, { path: "charted" }),
    "default-load-restrictor": fails(/is not in or below/, { path: "outside" }),
    "default-undeployed-file": fails(/--enable-helm/, { path: "charted" }, {
      files: { "docs/argocd-cm.yaml": argoCdConfig("--enable-helm") },
    }),
  }),
  group({ "kustomize.buildOptions": "--enable-helm" }, {
    "option-helm": agrees({ path: "charted" }),
    "option-helm-only": fails(/is not in or below/, { path: "outside" }),
    "scheme-not-listed": fails(/scheme 'secrets' is not allowed/, withFile("secrets://values.yaml")),
  }),
  group({
    "kustomize.buildOptions": "--load-restrictor=LoadRestrictionsNone --enable-helm=false --enable-managedby-label",
  }, {
    "option-with-equals": agrees({ path: "outside" }),
    "option-turned-off": fails(/--enable-helm/, { path: "charted" }),
    "option-managed-by": agrees({ path: "base" }),
  }),
  group({
    "kustomize.path.v5": "kustomize",
    "kustomize.path.v4": "kustomize",
    "kustomize.buildOptions.v5": "--enable-helm",
  }, {
    "version-registered": agrees({ path: "base", kustomize: { version: "v5" } }),
    "version-older": notPreviewed({ path: "base", kustomize: { version: "v4" } }),
    "version-own-options": fails(/--enable-helm/, { path: "charted", kustomize: { version: "v5" } }),
  }),
  group({ "helm.valuesFileSchemes": "s3, https" }, {
    "scheme-removed": fails(/scheme 'http' is not allowed/, withFile(`${fileServer}/values.yaml`)),
    "scheme-of-a-plugin": notPreviewed(withFile("s3://bucket/values.yaml")),
  }),
  group({ "helm.enable": "false", "kustomize.enable": "false" }, {
    "disabled-helm": agrees({ path: "charts/web" }),
    "disabled-helm-explicit": agrees({ path: "charts/web", helm: { releaseName: "a" } }),
    "disabled-kustomize": agrees({ path: "base" }),
  }),
  group({ "jsonnet.enable": "false" }, {
    "disabled-jsonnet": givesNothing({ path: "j" }, { files: { "j/a.jsonnet": JSON.stringify(object("a")) } }),
  }),
  group({
    "resource.exclusions": filters({ apiGroups: [""], kinds: ["Endpoints"] }, { apiGroups: ["*.example.test"] }),
  }, {
    "excluded-kinds": agrees(mixed),
  }),
  group({
    "resource.exclusions": filters({ kinds: ["Endpoints"], clusters: ["https://*.svc"] }, {
      kinds: ["Backup"],
      clusters: ["https://other"],
    }, { kinds: ["Config*"] }),
  }, {
    "excluded-by-cluster": agrees(mixed),
  }),
  group({ "resource.inclusions": filters({ apiGroups: ["", "apps"], kinds: ["Deployment", "ConfigMap"] }) }, {
    "included-kinds": agrees(mixed),
  }),
  group({ "application.resourceTrackingMethod": "label" }, {
    "tracking-label": agrees(mixed),
    "tracking-label-null-label": fails(/tracking info/, { path: "null-label" }),
    "tracking-label-null-annotation": agrees({ path: "null-annotation" }),
  }, { trackingLabel: INSTANCE }),
  group({
    "application.resourceTrackingMethod": "annotation+label",
    "application.instanceLabelKey": "example.test/app",
  }, {
    "tracking-both": agrees(mixed),
    "tracking-both-null-annotation": fails(/tracking info/, { path: "null-annotation" }),
  }, { trackingLabel: "example.test/app" }),
];
