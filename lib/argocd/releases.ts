// What differs between releases of Argo CD. A version is text such as `3.4.3` or `3.5`, and undefined if it is not known.

/** The newest release whose source nyl follows. */
const NEWEST_KNOWN = "3.5";

/** Whether a version is known to be older than a release such as `3.5`. */
export function isBefore(version: string | undefined, release: string): boolean {
  return version !== undefined && compareReleases(version, release) < 0;
}

/** Whether a version is known to be a release such as `3.5`, or a later one. */
export function isAtLeast(version: string | undefined, release: string): boolean {
  return version !== undefined && compareReleases(version, release) >= 0;
}

/** Whether a version is known to be so new that it may have fields and functions of which nyl knows nothing. */
export function isNewerThanKnown(version: string | undefined): boolean {
  return version !== undefined && compareReleases(version, NEWEST_KNOWN) > 0;
}

/** The major version of the Helm in Argo CD's image. */
export function helmMajorOf(version: string): number {
  return isBefore(version, "3.5") ? 3 : 4;
}

/** Whether Argo CD's image is known to have Kustomize 4, which takes some kustomizations that Kustomize 5 refuses. */
export function hasKustomize4(version: string | undefined): boolean {
  return isBefore(version, "2.7");
}

function compareReleases(first: string, second: string): number {
  const [a, b] = [first, second].map((version) => version.split(".").map(Number));
  return a[0] - b[0] || a[1] - b[1];
}
