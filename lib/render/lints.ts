import type { Fault } from "../base/fault.ts";
import type { Loaded } from "../load/load.ts";
import type { Resource } from "../manifest/resource.ts";
import type { RenderNotes } from "../project/notes.ts";
import type { Rule } from "../project/rules.ts";
import { bareValues } from "./lints/bare_value.ts";
import { leftoverVariables } from "./lints/leftover_variable.ts";
import { repeatedKeys } from "./lints/repeated_key.ts";

/** The rules that need a release's templates, and not only its objects. */
const LINTS: [Rule, (loaded: Loaded, rendered: Resource[]) => Fault[]][] = [
  ["leftover-variable", leftoverVariables],
  ["bare-value", bareValues],
  ["repeated-key", repeatedKeys],
];

/** The likely mistakes in a release that has rendered to `rendered`. */
export function lintsOf(loaded: Loaded, rendered: Resource[]): RenderNotes["warnings"] {
  return LINTS.flatMap(([rule, find]) => find(loaded, rendered).map((fault) => ({ ...fault, rule })));
}
