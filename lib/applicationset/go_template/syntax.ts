import type { GoFunction } from "./function.ts";

export type Operand =
  | { type: "literal"; value: unknown }
  | { type: "nil" | "dot" }
  | { type: "variable"; name: string }
  | { type: "function"; name: string; definition: GoFunction }
  | { type: "fields"; of: Operand; names: string[] }
  | Pipeline;

/** `$a := f 1 | g`. A command is a function with its arguments, or one operand alone. */
export interface Pipeline {
  type: "pipeline";
  variables: string[];
  /** Whether the variables exist already and get a new value: `=`, not `:=`. */
  assigns: boolean;
  commands: Operand[][];
}

export interface Control {
  type: "if" | "with" | "range";
  text: string;
  pipeline: Pipeline;
  body: GoStatement[];
  otherwise: GoStatement[];
}

/** Plain text, or an action. Its `text` is the action as written, for faults. */
export type GoStatement =
  | string
  | { type: "print"; text: string; pipeline: Pipeline }
  | { type: "template"; text: string; name: string; pipeline?: Pipeline }
  | { type: "break" | "continue"; text: string }
  | Control;

export interface GoTemplate {
  body: GoStatement[];
  /** What `define` and `block` have named. */
  definitions: Map<string, GoStatement[]>;
}
