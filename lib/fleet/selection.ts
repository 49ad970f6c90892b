import { fail, mapAll } from "../base/fault.ts";
import { suggest } from "../base/nearest.ts";
import { expandBraces, segmentMatcher } from "../repository/glob.ts";

/** The Applications that `--app` limits a preview to. Without any glob, that is all of them. */
export class Selection {
  readonly #tests: Map<string, (name: string) => boolean>;
  /** Every name that has been asked about, in any state of the repository. */
  readonly #seen = new Set<string>();

  constructor(globs: readonly string[]) {
    this.#tests = new Map(globs.map((glob) => {
      const tests = expandBraces(glob).map(segmentMatcher);
      return [glob, (name) => tests.some((test) => test(name))];
    }));
  }

  get isLimited(): boolean {
    return this.#tests.size > 0;
  }

  has({ name }: { name: string }): boolean {
    if (!this.isLimited) return true;
    this.#seen.add(name);
    return this.#tests.values().some((test) => test(name));
  }

  /** A misspelt glob would otherwise make every change pass. */
  requireMatches(): void {
    mapAll(this.#tests, ([glob, test]) => {
      if (this.#seen.values().some(test)) return;
      fail(`--app "${glob}" matches no Application`, { hint: suggest(glob, [...this.#seen]) });
    });
  }
}
