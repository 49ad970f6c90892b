/** The fields in which two states of an object differ, and what a reviewer wants to know about them first. */

import { type FieldPath, isMapping, own, textAt, valueAt } from "../base/data.ts";
import { differingPaths } from "../manifest/fields.ts";

/** One field that differs. A side that lacks it is undefined. */
export interface Edit {
  path: FieldPath;
  /** The path for people, with an item's name where it has one: `spec.containers[web].image`. */
  field: string;
  before: unknown;
  after: unknown;
  /** Whether the Application's `ignoreDifferences` covers it. */
  ignored: boolean;
}

export function editsBetween(from: unknown, to: unknown, isIgnored: (path: FieldPath) => boolean): Edit[] {
  return differingPaths(from, to).map((path) => {
    const steps = path.map((step, index) => {
      if (typeof step === "string") return index === 0 ? step : `.${step}`;
      return `[${textAt(valueAt(to, path.slice(0, index + 1)), ["name"]) ?? step}]`;
    });
    const [before, after] = [valueAt(from, path), valueAt(to, path)];
    return { path, field: steps.join(""), before, after, ignored: isIgnored(path) };
  });
}

const VERSION_LABELS = ["app.kubernetes.io/version", "helm.sh/chart", "chart"];

/** The key of a label or an annotation, of the object itself or of a template in it. A selector's is neither. */
function keyIn(list: "labels" | "annotations", { path }: Edit): string | undefined {
  return path.at(-3) === "metadata" && path.at(-2) === list ? String(path.at(-1)) : undefined;
}

export function isVersionLabel(edit: Edit): boolean {
  return VERSION_LABELS.includes(keyIn("labels", edit) ?? "");
}

/** Charts put a hash of their configuration into an annotation such as `checksum/config`, so that pods restart. */
export function isChecksum(edit: Edit): boolean {
  return /checksum/i.test(keyIn("annotations", edit) ?? "") &&
    [edit.before, edit.after].every((value) => /^([\da-f]{8,}|[\w+/]{43}=|)$/.test(String(value ?? "")));
}

/** The images that an edit replaces, adds or removes. An image is any text under a key `image`. */
export function imageChanges({ path, before, after }: Edit): { before?: string; after?: string }[] {
  const [was, is] = [before, after].map((value) => imagesIn(value, path.at(-1)));
  return [...new Set([...is.keys(), ...was.keys()])].filter((place) => was.get(place) !== is.get(place))
    .map((place) => ({ before: was.get(place), after: is.get(place) }));
}

/** By where they stand. A container is known by its name, so that a new one beside it does not seem to replace it. */
function imagesIn(value: unknown, key: unknown, place: string = "", found = new Map<string, string>()): typeof found {
  if (key === "image" && typeof value === "string") found.set(place, value);
  else if (isMapping(value) || Array.isArray(value)) {
    for (const [childKey, child] of Object.entries(value)) {
      imagesIn(child, childKey, `${place}/${(Array.isArray(value) && own(child, "name")) || childKey}`, found);
    }
  }
  return found;
}
