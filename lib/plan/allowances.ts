// A commit of the change can allow a deletion, so that the allowance is reviewed with the change and ends with it.

import type { Identity } from "../manifest/identity.ts";
import { OBJECT_PATTERN, objectMatcher } from "../project/object_pattern.ts";
import { git, type GitRun } from "../repository/git/run.ts";

export const TRAILER = "Nyl-Allow-Delete";

/** Anywhere in a message, since a squashed commit has its parts' trailers in its middle. */
const TRAILER_LINE = new RegExp(`^[ \\t]*${TRAILER}:(.*)$`, "gim");

type Allowance = (identity: Identity) => boolean;

/** What the trailers of the commits since `base` allow. A trailer may list several patterns, with commas or blanks. */
export async function allowedByTrailers(base: string, run: GitRun): Promise<Allowance[]> {
  const messages = await git("read the change's commits", ["log", "--format=%B", `${base}..HEAD`, "--"], run);
  return [...messages.matchAll(TRAILER_LINE)].flatMap(([, value]) => value.split(/[\s,]+/)).flatMap(allowanceOf);
}

/** A later commit cannot mend a message, so a word that is no pattern allows nothing, and fails nothing. */
function allowanceOf(word: string): Allowance[] {
  try {
    return OBJECT_PATTERN.test(word) ? [objectMatcher(word)] : [];
  } catch {
    return [];
  }
}
