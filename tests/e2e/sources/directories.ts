// Directory sources: which files count, and how Argo CD reads each.

import { configMap, link } from "../../support/repo.ts";
import { agrees, fails, givesNothing, object, stricter } from "./case.ts";

const utf16 = (text) => new Uint8Array(Uint16Array.from(`\ufeff${text}`, (it) => it.charCodeAt(0)).buffer);

const files = {
  "plain/a.yaml": [configMap("a", "text: '{{ values.x }}'", "octal: '0644'"), "# nothing", configMap("a2")],
  "plain/b.yml": `\ufeff${configMap("b")}`.replaceAll("\n", "\r\n"),
  "plain/c.json": JSON.stringify(object("c")),
  "plain/list.yaml": { apiVersion: "v1", kind: "List", items: [object("item-1"), object("item-2")] },
  "plain/no-items.yaml": { apiVersion: "v1", kind: "ConfigMapList", items: null },
  "plain/wide.yaml": utf16(configMap("wide")),
  "plain/.hidden.yaml": configMap("hidden"),
  "plain/upper.YAML": configMap("upper"),
  "plain/notes.txt": configMap("notes"),
  "plain/values.yaml": "replicas: 3\n",
  "plain/not-yaml.yaml": "{{ if }}: [\n",
  "plain/empty.yaml": "",
  "plain/skipped.yaml": `# +argocd:skip-file-rendering\n${configMap("skipped")}`,
  "plain/linked.yaml": link("../elsewhere/target.yaml"),
  "plain/dangling.yaml": link("nowhere.yaml"),
  "plain/linked-folder": link("../elsewhere"),
  "plain/sub/d.yaml": configMap("d"),
  "plain/sub/.deep/e.json": JSON.stringify(object("e")),
  "elsewhere/target.yaml": configMap("target"),
  "overridden/.argocd-source.yaml": { directory: { recurse: true, exclude: "x.yaml" } },
  "overridden/x.yaml": configMap("x"),
  "overridden/sub/y.yaml": configMap("deep"),
  "data/package.json": '{"name": "tool"}',
  "half/a.yaml": [configMap("a"), "replicas: 3"],
  "lookalike/myChart.yaml": configMap("a"),
};

const selecting = {
  "directory": agrees({ path: "plain" }),
  "directory-recurse": agrees({ path: "./plain/", directory: { recurse: true } }),
  "directory-include": agrees({ path: "plain", directory: { recurse: true, include: "{*.json,sub/?.y[a]ml}" } }),
  "directory-one-choice": agrees({ path: "plain", directory: { include: "{a.yaml}" } }),
  "directory-exclude": agrees({
    path: "plain",
    directory: { recurse: true, include: "*.y*ml", exclude: "{sub/*,[!ab]*}" },
  }),
  "directory-overridden": agrees({ path: "overridden" }),
  "directory-explicit": agrees({ path: "lookalike", directory: { include: "*" } }),
  "directory-missing": fails(/does not exist/, { path: "nowhere" }),
  "directory-absolute": fails(/is absolute/, { path: "/plain" }),
  "directory-other-json": fails(/Kind/, { path: "data" }),
  "directory-half": fails(/Failed to unmarshal/, { path: "half" }),
  "directory-lookalike": fails(/Chart.yaml/, { path: "lookalike" }),
  "two-tools": fails(/multiple application sources/, {
    path: "plain",
    directory: { recurse: true },
    helm: { releaseName: "a" },
  }),

  "directory-root": agrees({ path: "." }, { files: { "top.yaml": configMap("top") } }),
  "directory-dots": agrees({ path: "elsewhere/../plain/./sub" }),
  "directory-outside": fails(/outside root/, { path: "../outside" }),
  "directory-is-a-file": fails(/not a directory/, { path: "plain/a.yaml" }),
  "directory-wrong-case": fails(/does not exist/, { path: "Plain" }),
  "directory-no-manifests": givesNothing({ path: "docs" }, { files: { "docs/README.md": "# Docs" } }),
  "directory-include-nothing": givesNothing({ path: "plain", directory: { include: "none.yaml" } }),
  "directory-include-no-recurse": givesNothing({ path: "plain", directory: { include: "sub/*" } }),
  "directory-two-stars": agrees({ path: "plain", directory: { recurse: true, include: "**/*.yaml" } }),
  "directory-dot-slash-pattern": givesNothing({ path: "plain", directory: { include: "./a.yaml" } }),
  "directory-exclude-folder": agrees({ path: "plain", directory: { recurse: true, exclude: "sub" } }),
  "directory-comma-list": givesNothing({ path: "plain", directory: { include: "a.yaml,b.yml" } }),
  "directory-nested-braces": agrees({ path: "plain", directory: { include: "{a.{yaml,yml},c.json}" } }),
  "directory-range-braces": givesNothing({ path: "n", directory: { include: "{1..3}.yaml" } }, {
    files: { "n/2.yaml": configMap("two") },
  }),
  "directory-open-bracket": givesNothing({ path: "plain", directory: { include: "[a.yaml" } }),
  "directory-spaces": agrees({ path: "my apps/ü" }, { files: { "my apps/ü/a b.yaml": configMap("a") } }),
  "directory-over-a-chart": agrees({ path: "c", directory: { recurse: true } }, {
    files: { "c/Chart.yaml": { apiVersion: "v2", name: "c", version: "1.0.0" }, "c/templates/a.yaml": configMap("a") },
  }),
  "directory-over-a-kustomization": agrees({ path: "k", directory: { include: "*.yaml" } }, {
    files: { "k/kustomization.yaml": { namePrefix: "x-", resources: ["a.yaml"] }, "k/a.yaml": configMap("a") },
  }),
  "directory-jsonnet": agrees({ path: "j" }, { files: { "j/a.jsonnet": JSON.stringify(object("a")) } }),
};

const linking = {
  "link-as-path": givesNothing({ path: "alias" }, { files: { alias: link("plain") } }),
  "link-as-path-recurse": givesNothing({ path: "alias/", directory: { recurse: true } }, {
    files: { alias: link("plain") },
  }),
  "link-within-path": agrees({ path: "alias/sub" }, { files: { alias: link("plain") } }),
  "link-to-itself": fails(/too many links/, { path: "plain" }, { files: { "plain/loop.yaml": link("loop.yaml") } }),
  "link-absolute": fails(/out-of-bounds/, { path: "plain" }, { files: { "tools/python": link("/usr/bin/python3") } }),
  "link-climbing": fails(/out-of-bounds/, { path: "plain" }, { files: { "docs/up": link("../../elsewhere") } }),
  "link-out-and-back": fails(/out-of-bounds/, { path: "plain" }, { files: { back: link("../x/../plain") } }),
  "link-to-root": agrees({ path: "plain" }, { files: { "docs/root": link("..") } }),
};

/** The folder `one` holds a file of this name and content, beside a sound one. */
const holding = (
  content,
  name = "a.yaml",
) => [{ path: "one" }, { files: { [`one/${name}`]: content, "one/z.yaml": configMap("z") } }];
const annotated = (line) => holding(`${configMap("a")}  annotations:\n    ${line}\n`);

const reading = {
  "yaml-anchors": agrees(...holding(configMap("a", "<<: &both {x: '1'}", "y: &y text", "z: *y"))),
  "yaml-old-booleans": agrees(...holding(`${configMap("a")}extra: [yes, No, on, OFF, y, n, ~]\n`)),
  "yaml-numbers": agrees(...holding(`${configMap("a")}extra: [0644, 0x1f, 1_000, 1e3, .5, +1, 0o17, 1:30]\n`)),
  "yaml-odd-keys": agrees(...holding(configMap("a", "1: a", "true: b", "2.5: c", "off: d"))),
  "yaml-dates": agrees(...holding(configMap("a", "day: 2024-01-02", "time: 2024-01-02T03:04:05Z"))),
  "yaml-kept-newlines": agrees(...holding(`${configMap("a", "text: |+", "  one", "")}\n---\n${configMap("b")}`)),
  "yaml-folded": agrees(...holding(configMap("a", "text: >-", "  one", "  two", "", "    three"))),
  "yaml-binary": agrees(...holding(configMap("a", "text: !!binary aGVsbG8="))),
  "yaml-repeated-key": agrees(...holding(configMap("a", "x: first", "x: last"))),
  "yaml-separators": agrees(...holding(`---\n--- # note\n${configMap("a")}---\n---\nnull\n`)),
  "yaml-end-marker": agrees(...holding(`${configMap("a")}...\n---\n${configMap("b")}`)),
  "yaml-flow": agrees(...holding("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n")),
  "yaml-holding-json": agrees(...holding(JSON.stringify(object("a"), null, "\t"))),
  "yaml-tab": fails(/Failed to unmarshal/, ...holding(configMap("a").replace("  name", "\tname"))),
  "yaml-unknown-anchor": fails(/Failed to unmarshal/, ...holding(configMap("a", "x: *none"))),
  "yaml-template": fails(/Failed to unmarshal/, ...holding(configMap("{{ .Values.name }}"))),
  "yaml-conflict-markers": fails(/Failed to unmarshal/, ...holding(`<<<<<<< HEAD\n${configMap("a")}=======\n`)),
  "yaml-sequence": fails(
    /Failed to unmarshal/,
    ...holding(JSON.stringify([object("a")]).replaceAll('"', "").replaceAll(":", ": ")),
  ),
  "yaml-without-kind": agrees(...holding("apiVersion: v1\nmetadata:\n  name: a\n")),
  "yaml-values-then-manifest": fails(/Failed to unmarshal/, ...holding(["replicas: 3", configMap("a")])),
  "yaml-playbook": agrees(...holding("- hosts: all\n  tasks: []\n")),
  "yaml-missing-separator": agrees(
    ...holding(configMap("a") + configMap("b")),
  ),
  "yaml-without-api-version": stricter("no sync can apply it", ...holding("kind: ConfigMap\nmetadata:\n  name: a\n")),
  "yaml-without-name": stricter("no sync can apply it", ...holding("apiVersion: v1\nkind: ConfigMap\nmetadata: {}\n")),
  "json-empty": fails(/Failed to unmarshal/, ...holding("", "a.json")),
  "json-array": fails(/Failed to unmarshal/, ...holding(JSON.stringify([object("a")]), "a.json")),
  "json-two-objects": fails(/multiple objects/, ...holding(JSON.stringify(object("a")).repeat(2), "a.json")),
  "json-holding-yaml": fails(/Failed to unmarshal/, ...holding(configMap("a"), "a.json")),
  "json-trailing-comma": fails(
    /Failed to unmarshal/,
    ...holding(JSON.stringify(object("a")).replace(/}$/, ",}"), "a.json"),
  ),
  "json-with-mark": agrees(...holding(`\ufeff${JSON.stringify(object("a"))}`, "a.json")),
  "json-list": agrees(...holding(JSON.stringify({ apiVersion: "v1", kind: "List", items: [object("a")] }), "a.json")),
  "list-empty": agrees(...holding({ apiVersion: "v1", kind: "List", items: [] })),
  "list-of-a-kind": agrees(...holding({ apiVersion: "v1", kind: "ConfigMapList", items: [object("a")] })),
  "list-with-text": fails(
    /unexpected type|not an object/,
    ...holding({ apiVersion: "v1", kind: "List", items: ["a"] }),
  ),
  "items-null": agrees(...holding(object("a", {}, { items: null }))),
  "object-twice": agrees(...holding([configMap("z", "from: a"), configMap("b")])),
  "object-generate-name": agrees(...holding({ ...object(), metadata: { generateName: "a-" } })),
  "object-unknown-kind": agrees(...holding({ ...object("a"), apiVersion: "example.test/v1", kind: "Widget" })),
  "object-secret": agrees(...holding({ ...object("a"), kind: "Secret", data: { key: "dGV4dA==" } })),
  "object-skipped-hook": agrees(...annotated("argocd.argoproj.io/hook: Skip")),
  "object-lease": agrees(...holding({ ...object("a"), apiVersion: "coordination.k8s.io/v1", kind: "Lease" })),
  "annotation-null": fails(/tracking info/, ...annotated("note:")),
  "annotation-number": fails(/tracking info/, ...annotated("argocd.argoproj.io/sync-wave: 1")),
  "annotation-boolean": fails(/tracking info/, ...annotated("scrape: true")),
  "annotation-empty": agrees(...annotated('note: ""')),
  "annotations-null": agrees(...holding(`${configMap("a")}  annotations:\n`)),
  "annotations-list": fails(/tracking info/, ...holding(`${configMap("a")}  annotations: [a]\n`)),
  "label-null": agrees(...holding(`${configMap("a")}  labels:\n    note:\n`)),
  "directory-too-large": fails(/exceeded max combined/, ...holding(`# ${"x".repeat(98)}\n`.repeat(100_000))),
};

export const directoryGroups = () => [{ files, cases: { ...selecting, ...linking, ...reading } }];
