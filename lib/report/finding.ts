import type { Fault } from "../base/fault.ts";
import type { Identity } from "../manifest/identity.ts";
import type { Rule } from "../project/rules.ts";

/** An error will hurt a cluster or stop a render, a warning is probably a mistake, and a notice fails nothing. */
export type Severity = "error" | "warning" | "notice";

/** A fault that a rule of `check` or `plan` found. */
export interface Finding extends Fault {
  severity: Severity;
  rule: Rule;
  /** The environments and profiles that it holds for, if not all of those checked. */
  only?: string[];
  /** The Application that it was found in. */
  application?: string;
  /** The object that it is about. Findings that differ only in this and in their Application are shown once. */
  object?: Identity;
}

/** All that one run of `check` found. An Application that is in several environments or profiles counts once. */
export interface Checked {
  findings: Finding[];
  /** How many Applications were rendered and checked. */
  applications: number;
  /** How many more failed to render. */
  notRendered: number;
  /** How many more could not be previewed. */
  notPreviewed: number;
  /** How many findings nyl.toml waives. They are not among `findings`. */
  waived: number;
  /** For each kind that has no schema, how many objects went unchecked. */
  withoutSchema: Record<string, number>;
}

export function errors(rule: Rule, faults: Fault[]): Finding[] {
  return faults.map((fault) => ({ ...fault, severity: "error", rule }));
}

export function warnings(rule: Rule, faults: Fault[]): Finding[] {
  return faults.map((fault) => ({ ...fault, severity: "warning", rule }));
}

export function foundIn({ name }: { name: string }, findings: Finding[]): Finding[] {
  return findings.map((finding) => ({ ...finding, application: name }));
}

/** `message`, marked with the environments and profiles that it holds for: `[eu/staging] ...`. */
export function labelled(message: string, only: readonly string[] | undefined): string {
  return only ? `[${only.join(", ")}] ${message}` : message;
}
