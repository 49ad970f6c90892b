/** The container images that objects name, for reviewers, scanners and mirrors. */

import { compareText, isMapping, type Mapping, own, textAt } from "../base/data.ts";
import { distinct } from "./names.ts";
import type { Change } from "./report.ts";

/** These run nothing. What an Application gives its chart as an image shows in the objects that the chart makes. */
const KINDS_WITHOUT_IMAGES = ["Application", "ApplicationSet", "ConfigMap", "CustomResourceDefinition", "Secret"];

/** `[host[:port]/]name[:tag][@digest]`, which leaves out a placeholder, a URL and a mask. */
const IMAGE_REFERENCE = /^[a-z\d][\w.-]*(?::\d+)?(?:\/[\w.-]+)*(?::\w[\w.-]*)?(?:@\w+:[\da-f]+)?$/i;

/** The images in an object, whether Kubernetes or an operator starts them. */
export function imagesOf(object: Mapping): string[] {
  if (KINDS_WITHOUT_IMAGES.includes(String(object.kind))) return [];
  return distinct(imagesByPlace(object, "").values());
}

/** The images that the changes bring into their objects, and that none of those objects had at the base. */
export function newImages(changes: readonly Change[]): string[] {
  const base = new Set(changes.flatMap((change) => change.action === "add" ? [] : imagesOf(change.base)));
  const head = new Set(changes.flatMap((change) => change.action === "remove" ? [] : imagesOf(change.head)));
  return [...head.difference(base)].sort(compareText);
}

export interface ImageChange {
  /** Undefined on the side that has no image in this place. */
  base?: string;
  head?: string;
}

/** The images that the two sides of an object differ in. */
export function imageChanges(base: Mapping, head: Mapping): ImageChange[] {
  if (KINDS_WITHOUT_IMAGES.includes(String(head.kind))) return [];
  const baseImages = imagesByPlace(base, "");
  const headImages = imagesByPlace(head, "");
  return distinct([...headImages.keys(), ...baseImages.keys()])
    .map((place) => ({ base: baseImages.get(place), head: headImages.get(place) }))
    .filter((change) => change.base !== change.head);
}

/** A container is known by its name, so that a new one beside it does not seem to replace it. */
function imagesByPlace(value: unknown, place: string, found = new Map<string, string>()): Map<string, string> {
  if (typeof value !== "object" || value === null) return found;
  for (const [key, child] of Object.entries(value)) {
    if (key === "metadata" || key === "matchLabels") continue;
    const childPlace = `${place}/${(Array.isArray(value) && textAt(child, ["name"])) || key}`;
    const image = imageAt(key, child);
    if (image === undefined) imagesByPlace(child, childPlace, found);
    else if (IMAGE_REFERENCE.test(image)) found.set(childPlace, image);
  }
  return found;
}

function imageAt(key: string, value: unknown): string | undefined {
  // Operators are told in such variables which images they start.
  if (textAt(value, ["name"])?.startsWith("RELATED_IMAGE_")) return textAt(value, ["value"]);
  if (key !== "image" && key !== "imageName") return undefined;
  if (typeof value === "string") return value;
  return isMapping(value) ? textAt(value, ["reference"]) ?? imageFromParts(value) : undefined;
}

/** Many custom resources take an image as charts do. Without a tag or a digest, only the operator knows which it is. */
function imageFromParts(parts: Mapping): string | undefined {
  const registry = own(parts, "registry");
  const repository = textAt(parts, ["repository"]);
  const tag = own(parts, "tag");
  const digest = own(parts, "digest");
  if (!repository || !(tag || digest)) return undefined;
  return [registry && `${registry}/`, repository, tag && `:${tag}`, digest && `@${digest}`].filter(Boolean).join("");
}
