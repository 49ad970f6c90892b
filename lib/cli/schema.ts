import { emitJson } from "../manifest/emit.ts";
import { jsonSchemaOf, SCHEMA_NAMES } from "../render/schemas.ts";
import type { Command } from "./command.ts";
import { print } from "./output.ts";

export const command: Command = {
  summary: "Print a JSON Schema of nyl's kinds or of nyl.toml, for editors",
  operands: `[${SCHEMA_NAMES.join("|")}]`,
  description: "Without a name, the schema fits any manifest: it checks nyl's kinds and lets all others be.\n" +
    "config is nyl.toml.",
  flags: {},
  examples: ["nyl schema > nyl.schema.json", "nyl schema config > nyl-toml.schema.json"],
  run: async ({ operands: [name] }) => print(`${emitJson(await jsonSchemaOf(name), 2)}\n`),
};
