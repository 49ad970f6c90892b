import { withFleetCrds } from "../change/custom_apis.ts";
import { allowedByTrailers } from "../plan/allowances.ts";
import { mergeBaseWithDefaultBranch } from "../plan/base.ts";
import { planChange } from "../plan/plan.ts";
import { OBJECT_PATTERN, OBJECT_PATTERN_FORM, objectMatcher } from "../project/object_pattern.ts";
import { PLAN_FORMATS } from "../report/format.ts";
import { readDefinitions } from "../schema/folder.ts";
import { type Command, UsageError } from "./command.ts";
import { compareSince, requireCoverage, REVIEW_FLAGS, runOnFleets } from "./fleet_flags.ts";
import { REPORT_FLAGS, reportWriter } from "./report_flags.ts";

export const command: Command = {
  summary: "Say whether a change will sync, and what it will do",
  operands: "[ROOT]",
  description:
    "Checks and compares every root, or only ROOT, with no cluster. Exits with 1 for an error that the change\n" +
    "brings, for a change that could not be compared, and for data that is deleted unasked.",
  flags: {
    "base": { value: "REV", help: "Compare with this Git revision; by default the merge base with the default branch" },
    "allow-delete": { value: "GLOB", repeatable: true, help: "Let the deletion of KIND/NAMESPACE/NAME pass" },
    "schemas": { value: "DIR", repeatable: true, help: "Check custom resources against the CRDs in this folder too" },
    "strict": { short: "s", help: "Block for a warning that the change brings too" },
    "output": { short: "o", choices: PLAN_FORMATS, help: "The format; markdown suits a pull-request comment" },
    ...REPORT_FLAGS,
    ...REVIEW_FLAGS,
  },
  examples: [
    "nyl plan",
    "nyl plan bootstrap/apps.yaml --base origin/release -o markdown",
    "nyl plan --allow-delete 'PersistentVolumeClaim/shop/cache-*'",
  ],
  run(call) {
    const write = reportWriter(call);
    const malformed = call.list("allow-delete").find((pattern) => !OBJECT_PATTERN.test(pattern));
    if (malformed !== undefined) {
      throw new UsageError(`--allow-delete takes ${OBJECT_PATTERN_FORM}, not "${malformed}"`);
    }

    const modes = { check: true, batchesCharts: true, comparesSides: true, listsCharts: true, remembersChildren: true };
    return runOnFleets(call, { modes, judgesChange: true }, async (fleets) => {
      const { preview } = fleets;
      const { cwd, env } = preview.session;
      const checkout = { cwd: preview.tree.store.root, env };
      const revision = call.text("base") ?? await mergeBaseWithDefaultBranch(checkout);
      const compared = await withFleetCrds(await compareSince(fleets, revision));
      const allowed = [...call.list("allow-delete").map(objectMatcher), ...await allowedByTrailers(revision, checkout)];
      const review = await planChange(compared, {
        revision,
        definitions: call.list("schemas").flatMap((dir) => readDefinitions(cwd, dir)),
        isAllowed: (identity) => allowed.some((matches) => matches(identity)),
        isStrict: call.has("strict"),
        isSummary: call.has("summary"),
      });
      // A root that does not render may never have come to its own sources.
      if (review.plan.blockers.length === 0) requireCoverage(call, preview);
      write(review);
      return Number(review.plan.verdict === "blocked");
    });
  },
};
