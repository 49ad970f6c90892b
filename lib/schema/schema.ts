import type { TextRule } from "../manifest/names.ts";

export type JsonType = "object" | "array" | "string" | "integer" | "number" | "boolean" | "null";

/** What the API server accepts at one place in an object. Each part holds only for values of the type that it is about. */
export interface Schema {
  /** Any type, if absent. */
  types?: readonly JsonType[];
  /** What a message asks for, where the names of `types` would mislead. */
  typeName?: string;
  /**
   * Whether the server reads the value into one of its own Go types. There null is the same as nothing, an empty value
   * does not count as given, and a later Kubernetes may know more fields and choices.
   */
  builtIn?: boolean;
  choices?: readonly unknown[];

  fields?: ReadonlyMap<string, Schema>;
  required?: readonly string[];
  /** For the keys that are not in `fields`. If it is absent, the server drops them. */
  otherFields?: Schema;
  keyRule?: TextRule;

  items?: Schema;
  itemCount?: Bounds;

  textRule?: TextRule;
  length?: Bounds;

  range?: Bounds;
}

/** The least and the most that is allowed. */
export interface Bounds {
  min?: number;
  max?: number;
}

/** Accepts and keeps anything, at any depth. */
export const ANY: Schema = {};

/** The schema of each kind, by API version and then by kind. */
export type Kinds = ReadonlyMap<string, ReadonlyMap<string, Schema>>;
