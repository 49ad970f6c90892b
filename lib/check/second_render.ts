import type { MemberResult } from "../fleet/member_result.ts";
import { readsFromGit } from "../fleet/transfer.ts";
import { type ApplicationSubject, sharedByRules } from "./rule.ts";

export interface SecondRender extends MemberResult {
  /** Whether it saw only the folder that Argo CD would send, and not the whole repository. */
  isNarrowed: boolean;
}

/** Renders an Application again, from only what the sidecar would see. Undefined if nothing else could come of that. */
export const secondRenderOf = sharedByRules(
  async ({ result, renderer, sent }: ApplicationSubject): Promise<SecondRender | undefined> => {
    const { jobs, render } = renderer;
    const isNarrowed = sent !== "." && jobs.length === 1 && !readsFromGit(jobs[0]);
    // From the same files, only a program or a server can give something else.
    const cannotVary = result.bySource.every((it) =>
      it.cannotVary || it.resources.every(({ origin }) => origin === undefined)
    );
    if (!isNarrowed && cannotVary) return undefined;
    return { ...await render({ attempt: 2, sent: isNarrowed ? sent : undefined }), isNarrowed };
  },
);
