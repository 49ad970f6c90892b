import { fail, failIfAny, type Fault } from "../base/fault.ts";
import { suggest } from "../base/nearest.ts";
import { printable } from "../base/text.ts";
import { eventsOf, faultsOfFleet, type Fleet } from "../fleet/fleet.ts";
import type { Preview } from "../fleet/preview.ts";
import { walkFleet } from "../fleet/walk.ts";
import { explainGenerators, explainMember } from "../inspect/explain.ts";
import { explainInstallation } from "../inspect/explain_installation.ts";
import { drawFleet } from "../inspect/mermaid.ts";
import { type Command, UsageError } from "./command.ts";
import { FLEET_FLAGS, fleetCall, runOnPreviews } from "./fleet_flags.ts";
import { print } from "./output.ts";

export const command: Command = {
  summary: "Say why each file became an Application or did not, or what one Application depends on",
  operands: "ROOT [APPLICATION]",
  flags: {
    output: { short: "o", choices: ["text", "mermaid"], help: "The format; mermaid draws the whole fleet" },
    ...FLEET_FLAGS,
  },
  examples: [
    "nyl explain bootstrap/apps.yaml",
    "nyl explain bootstrap/apps.yaml web",
    "nyl explain bootstrap/apps.yaml -o mermaid",
  ],
  run(call) {
    const [, application] = call.operands;
    const drawing = call.text("output") === "mermaid";
    if (drawing && application !== undefined) {
      throw new UsageError("-o mermaid draws the whole fleet, not one Application");
    }
    const { preview: first, roots } = fleetCall(call);

    return runOnPreviews(call, first, async (preview) => {
      const texts: string[] = [];
      const faults: Fault[][] = [];
      for (const root of roots()) {
        const name = root.name;
        const fleet = await walkFleet(preview, root);
        if (drawing || application !== undefined || eventsOf(fleet).length === 0) failIfAny(fleet.faults);
        faults.push(faultsOfFleet(fleet, preview.selection));
        const lines = drawing
          ? drawFleet(fleet, fleet.members.filter((it) => preview.selection.has(it)), preview.tree)
          : await explain(preview, fleet, application);
        const title = name === undefined ? [] : [`${drawing ? "%%" : "#"} ${name}`];
        texts.push([...title, ...lines].map((line) => `${printable(line)}\n`).join(""));
      }
      preview.selection.requireMatches();
      call.log.progress("");
      // What a generator skipped is worth seeing most of all when it then failed.
      if (faults.flat().length > 0) call.log.info(texts.join("\n"));
      failIfAny(faults.flat());
      print(call.log.redact(texts.join("\n")));
    });
  },
};

async function explain(preview: Preview, fleet: Fleet, name: string | undefined): Promise<string[]> {
  if (name === undefined) return [...explainGenerators(fleet), "", ...explainInstallation(fleet.installation)];
  const named = fleet.members.filter((member) => member.name === name);
  if (named.length === 0) {
    fail(`there is no Application "${name}"`, { hint: suggest(name, fleet.members.map((it) => it.name)) });
  }
  return (await Promise.all(named.map((member) => explainMember(preview, fleet, member)))).flat();
}
