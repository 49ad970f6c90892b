/** Findings as workflow commands, which GitHub Actions shows beside the lines of a pull request. */

import { type Finding, labelled } from "./finding.ts";

export function annotationsOf(findings: readonly Finding[]): string[] {
  return findings.map(annotation);
}

function annotation(finding: Finding): string {
  const { severity, file, line, rule, hint } = finding;
  const properties = Object.entries({ file, line, title: rule }).filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  const message = labelled(finding.message, finding.only) + (hint ? `\n${hint}` : "");
  return `::${severity} ${properties.join(",")}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}
