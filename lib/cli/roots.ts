import { printable } from "../base/text.ts";
import { describeUnrendered } from "../fleet/roots/roots.ts";
import { formatRootTable } from "../fleet/roots/tables.ts";
import type { Command } from "./command.ts";
import { FLEET_FLAGS, runOnFleets } from "./fleet_flags.ts";
import { print } from "./output.ts";

const { app: _selection, ...FLAGS } = FLEET_FLAGS;

export const command: Command = {
  summary: "Print the roots that previews start from, as tables for nyl.toml",
  operands: "[FOLDER]",
  description: "A root holds Applications, ApplicationSets or generators, and no other root deploys it.\n" +
    "If the top nyl.toml has [[preview.root]] tables, they are the roots, and nyl searches for none.",
  flags: FLAGS,
  examples: ["nyl roots", "nyl roots >> nyl.toml"],
  run(call) {
    return runOnFleets(call, {}, async ({ roots }) => {
      const { configs, unrendered } = await roots();
      const comments = unrendered.map((root) => `# ${printable(call.log.redact(describeUnrendered(root)))}\n`);
      call.log.progress("");
      print([...configs.map(formatRootTable), ...comments].join("\n"));
    });
  },
};
