// argocd-cm's `globalProjects` makes the AppProjects with certain labels inherit the lists of another.

import { listAt, own, textAt, valueAt } from "../base/data.ts";
import { parseDocument, splitDocuments } from "../manifest/document.ts";
import { type KubeObject, metadataText } from "../manifest/resource.ts";

/** The projects among `all` that one project inherits from. `setting` is the YAML text of `globalProjects`. */
export function globalProjectsOf(project: KubeObject, setting: string, all: readonly KubeObject[]): KubeObject[] {
  const labels = valueAt(project, ["metadata", "labels"]);
  const names = entriesOf(setting).filter((entry) => selects(own(entry, "labelSelector"), labels))
    .map((entry) => textAt(entry, ["projectName"]))
    .filter((name) => name !== metadataText(project, "name"));
  return all.filter((it) => names.includes(metadataText(it, "name")));
}

/** Argo CD goes on without global projects if it cannot read the setting. */
function entriesOf(setting: string): unknown[] {
  try {
    const [document] = splitDocuments({ file: "argocd-cm", text: setting });
    return document ? listAt(parseDocument(document).value, []) : [];
  } catch {
    return [];
  }
}

function selects(selector: unknown, labels: unknown): boolean {
  const wanted = Object.entries(own(selector, "matchLabels") ?? {});
  return wanted.every(([key, value]) => own(labels, key) === value) &&
    listAt(selector, ["matchExpressions"]).every((expression) => holdsFor(expression, labels));
}

function holdsFor(expression: unknown, labels: unknown): boolean {
  const operator = own(expression, "operator");
  const value = own(labels, String(own(expression, "key")));
  if (operator === "Exists") return value !== undefined;
  if (operator === "DoesNotExist") return value === undefined;
  return listAt(expression, ["values"]).includes(value) === (operator === "In");
}
