import { distinctFaults, fail, failIfAny, mapAll } from "../base/fault.ts";
import { printable } from "../base/text.ts";
import { describeUnrendered } from "../fleet/roots/roots.ts";
import { findNeeds } from "../vendor/needs.ts";
import { prune, store } from "../vendor/folder.ts";
import { type Command, UsageError } from "./command.ts";
import { FLEET_FLAGS, runOnFleets } from "./fleet_flags.ts";
import { print } from "./output.ts";

export const command: Command = {
  summary: "Store the remote charts and manifests that a file needs in the repository",
  operands: "[ROOT]",
  description:
    "This covers the file and all its Applications. Once the result is committed, they render with no network.\n" +
    "What is vendored already stays as it is, unless it is damaged.",
  flags: {
    update: { help: "Fetch everything again, so that ranges, branches and unpinned manifests move on" },
    prune: { help: "Remove vendored files that this run did not need" },
    ...FLEET_FLAGS,
  },
  examples: ["nyl vendor bootstrap/apps.yaml", "nyl vendor bootstrap/apps.yaml --update --prune"],
  run(call) {
    if (call.has("prune") && call.has("app")) {
      throw new UsageError("--prune needs every Application, so it does not go with --app");
    }
    return runOnFleets(call, { modes: { vendor: call.has("update") ? "update" : "missing" } }, async (fleets) => {
      const { preview } = fleets;
      const { configs, unrendered } = await fleets.roots();
      const { needs, folders, elsewhere, notCovered } = await findNeeds(preview, configs);
      elsewhere.push(...unrendered.map((root) => ({ message: describeUnrendered(root) })));
      preview.selection.requireMatches();
      notCovered.forEach(call.log.info);
      if (call.has("prune") && notCovered.length > 0) {
        fail("--prune could remove what a profile that is not covered needs");
      }
      const stored = mapAll(needs.values(), (need) => store(preview.tree, need) ?? []).flat().sort();
      failIfAny(distinctFaults(elsewhere));
      const removed = call.has("prune") ? [...folders].sort().flatMap((it) => prune(preview.tree, it, needs)) : [];
      const lines = [
        ...stored.map((path) => `stored  ${path}`),
        ...removed.map((path) => `removed ${path}`),
        `${stored.length} stored, ${needs.size - stored.length} unchanged, ${removed.length} removed.`,
      ];
      call.log.progress("");
      print(`${lines.map(printable).join("\n")}\n`);
    });
  },
};
