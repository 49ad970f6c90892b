import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import type { GenericSchema } from "valibot";
import { releaseSchema } from "../load/release.ts";
import { projectSchemas } from "../project/project_file.ts";
import { manager } from "./controllers.ts";

/** The schemas that the program itself checks resources against, by the names of their controllers. */
const KINDS = new Map<string, () => GenericSchema | Promise<GenericSchema>>([
  ["release", releaseSchema],
  ...manager.reconcilers.flatMap(({ controller, schema }) => schema ? [[controller, schema] as const] : []),
]);

export const SCHEMA_NAMES: string[] = [...KINDS.keys(), "config"];

/** Rules that span fields have no form in JSON Schema, and are left to nyl itself. */
function convert(schema: GenericSchema): JsonSchema {
  return toJsonSchema(schema, { errorMode: "ignore" });
}

/** Without a name, a schema that applies each kind's to the resources of that kind. */
export async function jsonSchemaOf(name?: string): Promise<JsonSchema> {
  if (name === "config") return configSchema();
  if (name !== undefined) return convert(await KINDS.get(name)!());
  const kinds = await Promise.all([...KINDS.keys()].map(jsonSchemaOf));
  return {
    $schema: kinds[0].$schema,
    allOf: kinds.map(({ $schema: _, ...schema }) => {
      const { apiVersion, kind } = schema.properties!;
      return {
        if: { type: "object", properties: { apiVersion, kind }, required: ["apiVersion", "kind"] },
        then: schema,
      };
    }),
  };
}

function configSchema(): JsonSchema {
  const schema = convert(projectSchemas().file);
  // The older layout, [profile.values.NAME], is taken out before the rest is checked.
  const values: JsonSchema = { type: "object", additionalProperties: { type: "object" } };
  const profile = { ...schema.properties!.profile as JsonSchema, properties: { values } };
  return { ...schema, properties: { ...schema.properties, profile } };
}
