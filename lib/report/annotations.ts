/** Findings as workflow commands, which GitHub Actions shows beside the lines of a pull request. */

import type { Finding } from "./finding.ts";
import { describeFindings, describeReach, type FindingGroup, groupFindings } from "./finding_groups.ts";
import { logLine } from "./log_line.ts";

export function annotationsOf(findings: readonly Finding[]): string[] {
  return groupFindings(findings).map(annotation);
}

/** GitHub shows only ten annotations and logs just the message of the others, so a message has its place too. */
function annotation(group: FindingGroup): string {
  const { severity, file, line, rule } = group.first;
  const properties = Object.entries({ file, line, title: rule })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  const message = [...describeFindings(group), describeReach(rule, group.applications)].map(logLine).join("\n");
  return `::${severity} ${properties.join(",")}::${message.replace(/[%\n]/g, encodeURIComponent)}`;
}
