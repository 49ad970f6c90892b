import { formatFault } from "../base/fault.ts";
import { printable } from "../base/text.ts";
import { type Finding, labelled } from "./finding.ts";

/** Findings for a terminal. */
export function findingLines(findings: readonly Finding[]): string[] {
  return findings.flatMap((finding) => {
    const message = `${finding.severity}: ${labelled(finding.message, finding.only)}`;
    return formatFault({ ...finding, message }).split("\n").map(printable);
  });
}
