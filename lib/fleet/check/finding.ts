import type { Fault } from "../../base/fault.ts";
import type { Rule } from "../../project/rules.ts";

/** A fault that `check` found. An error will hurt a cluster or stop a render; a warning is probably a mistake; a notice fails nothing. */
export interface Finding extends Fault {
  severity: "error" | "warning" | "notice";
  rule: Rule;
  /** The clusters and profiles that it holds for, if not all of those checked. */
  only?: string[];
  /** The Application that it was found in, where its file does not tell. */
  application?: string;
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
