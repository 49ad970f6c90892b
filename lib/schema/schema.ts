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
  /** The name of the Go type, such as `Container`. */
  name?: string;
  choices?: readonly unknown[];
  /** What a CRD has the server fill in for an absent value. */
  default?: unknown;

  fields?: ReadonlyMap<string, Schema>;
  required?: readonly string[];
  /** For the keys that are not in `fields`. If it is absent, the server drops them. */
  otherFields?: Schema;
  keyRule?: TextRule;
  fieldCount?: Bounds;

  items?: Schema;
  itemCount?: Bounds;
  /** The fields by which the items differ. With none, the list is a set. If this is absent, items may repeat. */
  listKeys?: readonly string[];

  textRule?: TextRule;
  /** One of Go's regular expressions, which has to match somewhere in the text. */
  pattern?: string;
  format?: string;
  length?: Bounds;

  range?: Bounds;
  multipleOf?: number;

  allOf?: readonly Schema[];
  anyOf?: readonly Schema[];
  oneOf?: readonly Schema[];
  not?: Schema;

  rules?: readonly CelRule[];
}

/** One entry of a CRD's `x-kubernetes-validations`. */
export interface CelRule {
  rule: string;
  message?: string;
  messageExpression?: string;
  /** Whether a rule that reads `oldSelf` is evaluated where there is no old value, too. */
  optionalOldSelf: boolean;
}

/** The least and the most that is allowed. */
export interface Bounds {
  min?: number;
  max?: number;
  excludesMin?: boolean;
  excludesMax?: boolean;
}

/** Accepts and keeps anything, at any depth. */
export const ANY: Schema = {};

/** The schema of each kind, by API version and then by kind. */
export type Kinds = ReadonlyMap<string, ReadonlyMap<string, Schema>>;
