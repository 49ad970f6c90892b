// A walk goes on only when a whole level is rendered, and one slow chart in that level leaves the other cores idle. A
// command that is going to render every member uses those cores meanwhile. A result is kept under its job, so it is never
// used for a member whose job the walk goes on to change.

import { idleCores } from "../base/program.ts";
import type { Member } from "./member.ts";
import type { Rendered } from "./member_result.ts";
import type { Preview } from "./preview.ts";
import { renderMember, renderMembers } from "./render.ts";

/** How often to look for idle cores. A level that comes from the cache is done sooner than that. */
const PAUSE_MS = 20;
/** All the objects of these members stay in memory. */
const MOST_MEMBERS = 100;

/** Renders a level of a walk and, on the cores that it leaves idle, the members that come `later`. */
export async function renderLevelAndAhead(
  preview: Preview,
  level: readonly Member[],
  later: readonly Member[],
): Promise<Rendered[]> {
  const waiting = later.slice(0, MOST_MEMBERS);
  const started: Promise<unknown>[] = [];
  const timer = setInterval(() => {
    // A failure is kept with its job, and is reported when that member's turn comes.
    started.push(Promise.allSettled(waiting.splice(0, idleCores()).map((it) => renderMember(preview, it))));
  }, PAUSE_MS);
  try {
    return await renderMembers(preview, level);
  } finally {
    clearInterval(timer);
    await Promise.all(started);
  }
}
