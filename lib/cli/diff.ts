import { failIfAny, mapAllAsync } from "../base/fault.ts";
import { accountFor } from "../change/account.ts";
import type { Comparison } from "../change/compare.ts";
import { withFleetCrds } from "../change/custom_apis.ts";
import type { FleetDiff } from "../change/diff.ts";
import { diffOrFail, reportOn } from "../change/report.ts";
import { newOutOfBoundsLinks } from "../change/symbolic_links.ts";
import { toolsFor } from "../change/tools.ts";
import { REPORT_FORMATS } from "../report/format.ts";
import type { Report } from "../report/report.ts";
import { hasDifferences, type Review } from "../report/review.ts";
import { CLUSTER_FLAGS, targetFor } from "./cluster_flags.ts";
import { type Call, type Command, UsageError } from "./command.ts";
import { compareSince, requireCoverage, REVIEW_FLAGS, runOnFleets } from "./fleet_flags.ts";
import { KIND_FLAGS, RENDER_FLAGS } from "./render_flags.ts";
import { REPORT_FLAGS, reportWriter } from "./report_flags.ts";

export const command: Command = {
  summary: "Show what would change, since a Git revision or in a live cluster",
  operands: "[ROOT]",
  description:
    "With --base, compares every root, or only ROOT, with that revision. Without, compares the file ROOT with\n" +
    "the cluster, as nyl apply would change it. Secret values are masked.",
  flags: {
    "base": { value: "REV", help: "Compare the working tree with this Git revision" },
    "output": { short: "o", choices: REPORT_FORMATS, help: "The format; markdown suits a pull-request comment" },
    ...REPORT_FLAGS,
    "exit-code": { help: "Exit with 0 if nothing differs, 1 if something does, and 2 on a failure" },
    ...CLUSTER_FLAGS,
    ...REVIEW_FLAGS,
  },
  examples: [
    "nyl diff --base origin/main",
    "nyl diff bootstrap/apps.yaml --base origin/main -o markdown --env-file clusters/prod.env",
    "nyl diff bootstrap/apps.yaml --base origin/main --exclude-kind CustomResourceDefinition --save report.html",
    "nyl diff apps/web/release.yaml --context staging",
  ],
  failureStatus: (call) => call.has("exit-code") ? 2 : 1,
  async run(call) {
    const base = call.text("base");
    const misplaced = Object.keys(base === undefined ? REVIEW_FLAGS : CLUSTER_FLAGS)
      .find((flag) => call.has(flag) && !Object.hasOwn({ ...RENDER_FLAGS, ...KIND_FLAGS }, flag));
    if (misplaced) throw new UsageError(`--${misplaced} ${base === undefined ? "needs" : "does not go with"} --base`);
    const write = reportWriter(call);
    const statusOf = (review: Review): number => Number(call.has("exit-code") && hasDifferences(review));
    if (base === undefined) return statusOf(write({ reports: [await diffLive(call)] }));

    return await runOnFleets(call, { modes: { batchesCharts: true, comparesSides: true } }, async (fleets) => {
      const compared = await withFleetCrds(await compareSince(fleets, base));
      failIfAny(newOutOfBoundsLinks(compared));
      const diffOf = (comparison: Comparison): Promise<FleetDiff> => diffOrFail(comparison, base);
      const reports = await mapAllAsync(compared.roots, (root) => reportOn(root, diffOf, call.has("summary")));
      requireCoverage(call, fleets.preview);
      return statusOf(write({ reports, files: await accountFor(compared), tools: await toolsFor(compared) }));
    });
  },
};

async function diffLive(call: Call): Promise<Report> {
  if (call.operands.length === 0) throw new UsageError("give --base, or a file to compare with the cluster");
  const { diffTarget } = await import("../cluster/diff.ts");
  return await diffTarget(await targetFor(call));
}
