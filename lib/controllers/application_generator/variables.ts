import type { Release } from "../../load/release.ts";
import { dirOf, nameOf, stemOf } from "../../repository/paths.ts";

/** Gives something for the release in `file`. */
export type ForRelease<T> = (release: Release, file: string) => T;

/** What a generator's templates can name, by the way in which they write it. */
export type Variables = Record<string, ForRelease<string | string[]>>;

export function variablesFor(generatorName: string | undefined): Variables {
  return {
    ".release.name": ({ name }) => name,
    ".release.namespace": ({ namespace }) => namespace,
    ".path.dir": (_, file) => dirOf(file).replaceAll("/", "-"),
    ".path.dirname": (_, file) => nameOf(dirOf(file)),
    ".path.segments": (_, file) => file.split("/").slice(0, -1),
    ".path.stem": (_, file) => stemOf(file),
    ...generatorName ? { ".generator.name": () => generatorName } : {},
  };
}
