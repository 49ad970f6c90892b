import type { Manager } from "../../manager/manager.ts";

// What can be told from text that has not been templated, or that cannot be parsed. A comment does not count.

const MENTION = /n(?:yl|iklasrosenstein)/gi;
const RELEASE_KIND = /^[^#\n]*kind["']?\s*(?::\s*)?["']?nyl\W?rel/im;
const NYL_API = /^[^#\n]*apiVersion["']?\s*(?::\s*)?["']?[\w.]{0,63}(nyl\b|niklasrosenstein)/im;
const COMPONENTS_API = /^apiVersion:\W*components\./m;
const PLAIN_KIND = /^kind:[ "']*(\w+)[ "']*(?:#.*)?$/gm;

/** Whether a file could hold a release at all. If not, it need not even be YAML. */
export function mentionsNyl(text: string): boolean {
  MENTION.lastIndex = 0;
  return MENTION.test(text);
}

/** `text` without the documents that follow its last mention of Nyl, which are most of most files. */
export function upToLastMention(text: string): string {
  let last = MENTION.lastIndex = 0;
  while (MENTION.test(text)) last = MENTION.lastIndex;
  const end = text.indexOf("\n---\n", last);
  return end === -1 ? text : text.slice(0, end + 1);
}

export function namesRelease(text: string): boolean {
  return RELEASE_KIND.test(text);
}

/** Whether a document is one of Nyl's and does not plainly say that it is of another kind. */
export function mayHideRelease(text: string, manager: Manager): boolean {
  if (!NYL_API.test(text)) return false;
  const [kind, ...more] = Array.from(text.matchAll(PLAIN_KIND), (match) => match[1]);
  if (kind === undefined || more.length > 0) return true;
  return !COMPONENTS_API.test(text) && !manager.reconcilers.some((it) => it.kind?.kind === kind);
}
