// The source that installs Argo CD often needs a download, and so is not previewed in an air gap. Its files in the
// repository still say how Argo CD is set up. This file makes objects of them that stand in for the source's output.

import type { SourceFields } from "../../argocd/application_fields.ts";
import { pluginsIn } from "../../argocd/config_management_plugin.ts";
import {
  ARGO_CD_CHART,
  configMap,
  namesArgoCdChart,
  objectsOfArgoCdChart,
  repoServer,
} from "../../argocd/installation_chart.ts";
import { plainVersion, settingsIn } from "../../argocd/installation_workloads.ts";
import { isMapping, listAt, type Mapping, merge, own, textAt, withValueAt } from "../../base/data.ts";
import { decodeFile, decodeOutput } from "../../base/text.ts";
import { readDeclaration } from "../../helm/dependencies.ts";
import { findField, findText } from "../../kustomize/fields.ts";
import type { KustomizationFolder } from "../../kustomize/folder.ts";
import { parseDocument, splitDocuments } from "../../manifest/document.ts";
import type { KubeObject } from "../../manifest/resource.ts";
import { KUSTOMIZATION_NAMES } from "../../manifest/text_heuristics.ts";
import { dirOf, nameOf, tryResolve } from "../../repository/paths.ts";
import type { Files } from "../../repository/tar.ts";

const CONFIG_MAPS = ["argocd-cm", "argocd-cmd-params-cm"];

/**
 * For Argo CD's chart, or a chart in Git with `files` that has it as a dependency. `valueFiles` are the contents of the
 * source's value files.
 */
export function standInsForChart(
  source: SourceFields,
  files: Files | undefined,
  valueFiles: Uint8Array[],
): KubeObject[] {
  const values = [files?.get("values.yaml"), ...valueFiles].map(mappingIn).reduce(merge, {});
  const all = withInlineValues(values, source.helm);
  if (!files) return namesArgoCdChart(source) ? objectsOfArgoCdChart(all, source.targetRevision) : [];

  const dependency = readDeclaration(files, source.path).dependencies.find((it) => own(it, "name") === ARGO_CD_CHART);
  if (!dependency) return [];
  const its = own(all, textAt(dependency, ["alias"]) || ARGO_CD_CHART);
  const withGlobals = merge(isMapping(its) ? its : {}, isMapping(all.global) ? { global: all.global } : {});
  return objectsOfArgoCdChart(withGlobals, String(own(dependency, "version")));
}

/** For a kustomization. What its patches and generators set comes last, so that it beats the rest. */
export function standInsForKustomization({ files, wanted }: KustomizationFolder): KubeObject[] {
  const remotes = Array.from(wanted.values(), ({ remote }) => `${remote.url}/${remote.version}`);
  const versions = remotes.flatMap((it) =>
    plainVersion(/argoproj\/argo-cd(?:\.git)?\/(?:refs\/tags\/)?(.*)/.exec(it)?.[1]) ?? []
  );
  const mentioning = [...files].filter(([, content]) => /argo-?cd|plugin/i.test(decodeOutput(content)));
  const isKustomization = (path: string): boolean => KUSTOMIZATION_NAMES.includes(nameOf(path));
  const written = mentioning.filter(([path]) => !isKustomization(path)).flatMap(([, content]) => documentsIn(content));
  const made = mentioning.filter(([path]) => isKustomization(path)).flatMap(([path, content]) => {
    const read = (written: string): Uint8Array | undefined => files.get(tryResolve(dirOf(path), written) ?? "");
    const kustomization = mappingIn(content);
    return [
      ...fromCharts(kustomization, read),
      ...fromGenerators(kustomization, read),
      ...fromPatches(kustomization, read),
    ];
  });
  return [...versions.map(repoServer), ...written.filter(holdsSettings), ...made];
}

type Read = (written: string) => Uint8Array | undefined;

function fromCharts(kustomization: Mapping, read: Read): KubeObject[] {
  const charts = valuesAt(kustomization, "helmCharts.*").filter((it) => findText(it, "name") === ARGO_CD_CHART);
  return charts.flatMap((chart) => {
    const inFiles = (field: string): Mapping[] => valuesAt(chart, field).map((it) => mappingIn(read(String(it))));
    const inline = valuesAt(chart, "valuesInline").filter(isMapping);
    const values = [...inFiles("valuesFile"), ...inline, ...inFiles("additionalValuesFiles.*")].reduce(merge, {});
    return objectsOfArgoCdChart(values, findText(chart, "version"));
  });
}

function fromGenerators(kustomization: Mapping, read: Read): KubeObject[] {
  const textIn = (path: unknown): string => decodeOutput(read(String(path)) ?? new Uint8Array());
  const split = (pair: string): string[] => pair.split(/=(.*)/s, 2);
  const generators = valuesAt(kustomization, "configMapGenerator.*");
  return generators.map((generator) => {
    const lines = valuesAt(generator, "envs.*").flatMap((path) => textIn(path).split(/\r?\n/));
    const literals = valuesAt(generator, "literals.*").map((it) => String(it).replace(/=(["'])(.*)\1$/s, "=$2"));
    const inFiles = valuesAt(generator, "files.*").map(String).map(split)
      .map(([key, path]) => path === undefined ? [nameOf(key), textIn(key)] : [key, textIn(path)]);
    const data = Object.fromEntries([...[...lines, ...literals].map(split), ...inFiles]);
    return configMap(findText(generator, "name"), data);
  }).filter(holdsSettings);
}

/** A patch is an object to merge, or a list of operations on its target. */
function fromPatches(kustomization: Mapping, read: Read): KubeObject[] {
  return ["patches.*", "patchesJson6902.*"].flatMap((field) => valuesAt(kustomization, field)).flatMap((patch) => {
    const target = findText(patch, "target.name");
    const content = read(findText(patch, "path")) ?? new TextEncoder().encode(findText(patch, "patch"));
    return documentsIn(content).flatMap((document) => {
      if (holdsSettings(document)) return [document];
      const operations = listAt(document, []).flatMap((operation) => {
        const key = /^\/data\/(.*)/.exec(textAt(operation, ["path"]) ?? "")?.[1];
        return key === undefined ? [] : [[key, own(operation, "value")]];
      });
      return CONFIG_MAPS.includes(target) ? [configMap(target, Object.fromEntries(operations))] : [];
    });
  });
}

function withInlineValues(values: Mapping, helm: SourceFields["helm"]): Mapping {
  const inline = isMapping(helm.valuesObject) ? helm.valuesObject : mappingIn(new TextEncoder().encode(helm.values));
  return helm.parameters.reduce((below, { name, value }) => {
    const path = name.split(/(?<!\\)\./).map((key) => key.replaceAll("\\.", "."));
    return withValueAt(below, path, value);
  }, merge(values, inline));
}

function holdsSettings(document: unknown): document is KubeObject {
  const isObject = textAt(document, ["apiVersion"]) !== undefined && textAt(document, ["kind"]) !== undefined;
  return isObject && (settingsIn(document as KubeObject) !== undefined || pluginsIn(document as KubeObject).length > 0);
}

function valuesAt(root: unknown, field: string): unknown[] {
  return findField(root, field).map(({ value }) => value);
}

/** It fails for values that are not YAML, since nothing is known of the settings then. */
function mappingIn(content: Uint8Array | undefined): Mapping {
  return (content && parseAll(content).find(isMapping)) ?? {};
}

/** None for a file that is not YAML, such as one that a generator puts into a ConfigMap. */
function documentsIn(content: Uint8Array): unknown[] {
  try {
    return parseAll(content);
  } catch {
    return [];
  }
}

function parseAll(content: Uint8Array): unknown[] {
  return splitDocuments({ file: "", text: decodeFile(content, "") }).map((document) => parseDocument(document).value);
}
