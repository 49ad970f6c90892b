import { textAt } from "../../base/data.ts";
import { containersOf } from "../../manifest/pods.ts";
import type { KubeObject } from "../../manifest/resource.ts";

/** The version of each of some images or charts, by name. */
export type Versions = Map<string, string>;

/**
 * `1.2`, `v1.2.3-alpine` or `16-bookworm`. A year, a commit and a build number such as `v1234` say nothing about
 * compatibility, and do not match.
 */
const MAJOR = /^(?:v?(\d{1,3})\.[\dx*]|(\d{1,2})(?:-|$))/;

function majorOf(version: string): number | undefined {
  const [, dotted, bare] = MAJOR.exec(version.replace(/^[~^]/, "")) ?? [];
  const major = dotted ?? bare;
  return major === undefined ? undefined : Number(major);
}

/** A clause for each name whose major version differs: "postgres from 15.4 to 16.0". */
export function majorChanges(base: Versions, head: Versions): string[] {
  return [...head].flatMap(([name, version]) => {
    const baseVersion = base.get(name) ?? version;
    const majors = [majorOf(baseVersion), majorOf(version)];
    return majors.includes(undefined) || majors[0] === majors[1] ? [] : [`${name} from ${baseVersion} to ${version}`];
  });
}

export function majorImageVersion(base: KubeObject | undefined, head: KubeObject): string | undefined {
  const changes = base ? majorChanges(imageVersions(base), imageVersions(head)) : [];
  return changes.length > 0 ? `changes the major version of the image ${changes.join(", and of ")}` : undefined;
}

function imageVersions(object: KubeObject): Versions {
  return new Map(
    containersOf(object).flatMap((container): [string, string][] => {
      const tagged = /^([^@]+):([^:/@]+)(?:@|$)/.exec(textAt(container, ["image"]) ?? "");
      return tagged ? [[tagged[1], tagged[2]]] : [];
    }),
  );
}
