// What Argo CD's controller asks of an Application before it renders anything, apart from what its project permits.

import { type FieldPath, formatField, isMapping, listAt, type Mapping, textAt, valueAt } from "../base/data.ts";
import type { Fault } from "../base/fault.ts";
import { type KubeObject, metadataText, placeOf, type Resource } from "../manifest/resource.ts";

interface Refusal {
  path: FieldPath;
  /** What is wrong with the field at `path`. */
  problem: string;
  hint?: string;
}

const HYDRATOR = ["spec", "sourceHydrator"];
const SOURCES = ["spec", "sources"];
const DESTINATION = ["spec", "destination"];

/** Whether an Application's sources are those of `spec.sources`, be it only one. Argo CD has other rules for them. */
export function usesSourceList(application: KubeObject): boolean {
  return !isMapping(valueAt(application, HYDRATOR)) && listAt(application, SOURCES).length > 0;
}

/** An Application's sources. A hydrator renders from its dry source, and `spec.sources` beats `spec.source`. */
export function sourcesOf(application: KubeObject): Mapping[] {
  if (usesSourceList(application)) return listAt(application, SOURCES).filter(isMapping);
  const single = valueAt(application, [...HYDRATOR, "drySource"]) ?? valueAt(application, ["spec", "source"]);
  return isMapping(single) ? [single] : [];
}

/** The faults for which Argo CD would mark an Application as invalid, and deploy nothing of it. */
export function specFaults(application: Resource): Fault[] {
  const { object } = application;
  return [...sourceRefusals(object), ...destinationRefusals(object)].map(({ path, problem, hint }) => ({
    ...placeOf(application, path),
    message: `the Application "${metadataText(object, "name")}" is invalid: ${formatField(path)} ${problem}`,
    hint,
  }));
}

function sourceRefusals(application: KubeObject): Refusal[] {
  if (isMapping(valueAt(application, HYDRATOR))) return hydratorRefusals(application);
  if (!usesSourceList(application)) return refusalsOfSource(application, ["spec", "source"], ["path", "chart"]);
  const paths = listAt(application, SOURCES).map((_, index) => [...SOURCES, index]);
  return [
    ...paths.flatMap((path) => refusalsOfSource(application, path, ["path", "chart", "ref"])),
    ...refRefusals(application, paths),
  ];
}

/** `contents` are the fields of which a source needs one. */
function refusalsOfSource(application: KubeObject, path: FieldPath, contents: string[]): Refusal[] {
  const has = (field: string): boolean => Boolean(valueAt(application, [...path, field]));
  if (!isMapping(valueAt(application, path))) return [{ path, problem: "is missing" }];
  if (!has("repoURL")) return [{ path, problem: "has no repoURL" }];
  if (!contents.some(has)) {
    return [{
      path,
      problem: `has no ${contents.join(" and no ")}`,
      hint: 'For the root of a repository, write path: "."',
    }];
  }
  if (has("chart") && !has("targetRevision")) {
    return [{ path, problem: "names a chart, but no targetRevision", hint: 'For the newest version, write "*".' }];
  }
  return [];
}

function refRefusals(application: KubeObject, sources: FieldPath[]): Refusal[] {
  if (sources.length === 1) return [];
  const seen = new Set<string>();
  return sources.flatMap((source): Refusal[] => {
    const path = [...source, "ref"];
    const ref = textAt(application, path);
    if (!ref) return [];
    if (!/^[\w-]+$/.test(ref)) return [{ path, problem: "may hold only letters, digits, _ and -" }];
    if (seen.has(ref)) return [{ path, problem: `is "${ref}", as is that of an earlier source` }];
    seen.add(ref);
    return [];
  });
}

function hydratorRefusals(application: KubeObject): Refusal[] {
  const hydratesElsewhere = isMapping(valueAt(application, [...HYDRATOR, "hydrateTo"]));
  const required = [
    "drySource.repoURL",
    "syncSource.targetBranch",
    ...hydratesElsewhere ? ["hydrateTo.targetBranch"] : [],
  ];
  return required.map((field) => [...HYDRATOR, ...field.split(".")])
    .filter((path) => !valueAt(application, path))
    .map((path) => ({ path, problem: "is missing" }));
}

function destinationRefusals(application: KubeObject): Refusal[] {
  const given = ["name", "server"].filter((field) => valueAt(application, [...DESTINATION, field]));
  if (given.length === 0) return [{ path: DESTINATION, problem: "has neither a name nor a server" }];
  return given.length === 1 ? [] : [{ path: DESTINATION, problem: "has both a name and a server", hint: "Keep one." }];
}
