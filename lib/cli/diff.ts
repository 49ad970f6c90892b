import { mapAllAsync } from "../base/fault.ts";
import { diffOrFail, reportOn } from "../change/report.ts";
import { formatReview, REPORT_FORMATS, type Style } from "../report/format.ts";
import { SMALLEST_LIMIT } from "../report/markdown.ts";
import type { Report } from "../report/report.ts";
import { hasDifferences } from "../report/review.ts";
import { CLUSTER_FLAGS, targetFor } from "./cluster_flags.ts";
import { type Call, type Command, UsageError } from "./command.ts";
import { compareSince, fleetCall, requireCoverage, REVIEW_FLAGS, runOnPreviews } from "./fleet_flags.ts";
import { print } from "./output.ts";
import { RENDER_FLAGS } from "./render_flags.ts";

/** GitHub refuses a comment of more than 65,536 characters. The rest is room for a line of the user's own. */
const COMMENT_BYTES = 65_000;

export const command: Command = {
  summary: "Show what would change, since a Git revision or in a live cluster",
  operands: "FILE",
  description:
    "With --base, compares the whole fleet with that revision, offline. Without, compares one file with the\n" +
    "cluster, as nyl apply would change it. Secret values are masked.",
  flags: {
    "base": { value: "REV", help: "Compare the working tree with this Git revision" },
    "output": { short: "o", choices: REPORT_FORMATS, help: "The format; markdown suits a pull-request comment" },
    "summary": { help: "Name the objects that differ, without their lines" },
    "max-bytes": { value: "N", help: `Cut markdown to fit this size; by default ${COMMENT_BYTES}, for GitHub` },
    "exit-code": { help: "Exit with 0 if nothing differs, 1 if something does, and 2 on a failure" },
    ...CLUSTER_FLAGS,
    ...REVIEW_FLAGS,
  },
  examples: [
    "nyl diff bootstrap/apps.yaml --base origin/main",
    "nyl diff bootstrap/apps.yaml --base origin/main -o markdown --env-file clusters/prod.env",
    "nyl diff apps/web/release.yaml --context staging",
  ],
  failureStatus: (call) => call.has("exit-code") ? 2 : 1,
  async run(call) {
    const base = call.text("base");
    const misplaced = Object.keys(base === undefined ? REVIEW_FLAGS : CLUSTER_FLAGS)
      .find((flag) => call.has(flag) && !Object.hasOwn(RENDER_FLAGS, flag));
    if (misplaced) throw new UsageError(`--${misplaced} ${base === undefined ? "needs" : "does not go with"} --base`);
    const style = styleOf(call);
    if (base === undefined) return show(call, style, [await diffLive(call)]);

    const { preview: first, roots } = fleetCall(call);
    return runOnPreviews(call, first, async (preview) => {
      const compared = await compareSince(preview, roots(), base);
      const reports = await mapAllAsync(
        compared,
        (root) => reportOn(root, (it) => diffOrFail(it, base), style.summary),
      );
      requireCoverage(call, preview);
      return show(call, style, reports);
    });
  },
};

async function diffLive(call: Call): Promise<Report> {
  const { diffTarget } = await import("../cluster/diff.ts");
  return await diffTarget(await targetFor(call));
}

function styleOf(call: Call): Style {
  const [format, size] = [call.text("output") as Style["format"], call.text("max-bytes")];
  if (size !== undefined && format !== "markdown") throw new UsageError("--max-bytes needs --output markdown");
  if (size !== undefined && !(/^\d+$/.test(size) && Number(size) >= SMALLEST_LIMIT)) {
    throw new UsageError(`--max-bytes needs a whole number of at least ${SMALLEST_LIMIT}, not "${size}"`);
  }
  return { format, summary: call.has("summary"), color: call.color(), maxBytes: Number(size ?? COMMENT_BYTES) };
}

function show(call: Call, style: Style, reports: Report[]): number {
  call.log.progress("");
  print(formatReview({ reports }, style));
  return Number(call.has("exit-code") && hasDifferences({ reports }));
}
