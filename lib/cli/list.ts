import { failIfAny, type Fault } from "../base/fault.ts";
import { printable } from "../base/text.ts";
import { formatListed, listApplications, type Listed } from "../fleet/list.ts";
import { describeUnexplored } from "../fleet/not_previewed.ts";
import { OUTCOME_ONLY, walkWholeFleet } from "../fleet/summaries.ts";
import { faultsOfFleet, walkFleet } from "../fleet/walk.ts";
import { emitList } from "../manifest/emit.ts";
import type { Command } from "./command.ts";
import { FLEET_FLAGS, fleetCall, runOnPreviews } from "./fleet_flags.ts";
import { print, printFaults } from "./output.ts";

export const command: Command = {
  summary: "List every Application, with its kind of source and whether nyl can preview it",
  operands: "ROOT",
  description: "Exits with 1, after the list, if an Application that may hold others is broken.",
  flags: {
    output: { short: "o", choices: ["text", "json"], help: "The format; json is the Applications as one v1 List" },
    ...FLEET_FLAGS,
  },
  examples: ["nyl list apps/", "nyl list charts/app-of-apps --values charts/app-of-apps/production.yaml -o json"],
  run(call) {
    const { preview: first, roots } = fleetCall(call);
    const isJson = call.text("output") === "json";
    return runOnPreviews(call, first, async (preview) => {
      const clusters: [title: string | undefined, listed: Listed[]][] = [];
      const faults: Fault[] = [];
      for (const root of roots()) {
        // Only rendering tells whether a remote chart can be had, and the objects do not say that anyway.
        const fleet = await (isJson ? walkFleet(preview, root) : walkWholeFleet(preview, root, OUTCOME_ONLY));
        if (fleet.members.length === 1) failIfAny(fleet.faults);
        describeUnexplored(fleet).forEach(call.log.info);
        faults.push(...faultsOfFleet(fleet, preview.selection));
        clusters.push([root.envFile?.cluster, listApplications(fleet, preview)]);
      }
      preview.selection.requireMatches();
      call.log.progress("");
      if (isJson) print(emitList(clusters.flatMap(([, listed]) => listed.map((it) => it.application))));
      else {
        const tables = clusters.map(([title, listed]) =>
          (title ? `# ${printable(title)}\n` : "") + formatListed(listed)
        );
        print(call.log.redact(tables.join("\n")));
      }
      if (faults.length > 0) printFaults(faults, call.log);
      return Number(faults.length > 0);
    });
  },
};
