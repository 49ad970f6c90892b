/** The output of `check`. */

import { plural } from "../base/text.ts";
import { emitJson } from "../manifest/emit.ts";
import { annotationsOf } from "./annotations.ts";
import type { Checked, Finding, Severity } from "./finding.ts";
import { describeFindings, describeReach, type FindingGroup, groupFindings } from "./finding_groups.ts";
import { logLine } from "./log_line.ts";

export const CHECK_FORMATS = ["text", "json", "github"] as const;

const KINDS_SHOWN = 5;

/** `redact` is applied to all that comes from the repository. */
export function formatChecked(checked: Checked, format: string, redact: (text: string) => string): string {
  const findings = checked.findings.map((finding) => redacted(finding, redact));
  if (format === "json") return `${emitJson({ ...checked, findings }, 2)}\n`;
  const groups = groupFindings(findings);
  const lines = [
    ...format === "github" ? annotationsOf(findings) : groups.flatMap(findingLines),
    ...uncheckedKinds(checked.withoutSchema).map(redact).map(logLine),
    summary(checked, groups),
  ];
  return `${lines.join("\n")}\n`;
}

function findingLines(group: FindingGroup): string[] {
  const lines = [...describeFindings(group), describeReach(group.first.rule, group.applications)];
  return lines.map(logLine).map((line, index) => index === 0 ? line : `  ${line}`);
}

function redacted(finding: Finding, redact: (text: string) => string): Finding {
  const { file, message, hint } = finding;
  return { ...finding, file: file && redact(file), message: redact(message), hint: hint && redact(hint) };
}

function uncheckedKinds(withoutSchema: Checked["withoutSchema"]): string[] {
  const kinds = Object.entries(withoutSchema).map(([kind, count]) => `${count} ${kind}`);
  if (kinds.length === 0) return [];
  const more = kinds.length > KINDS_SHOWN ? ` and ${plural(kinds.length - KINDS_SHOWN, "more kind")}` : "";
  return [`No schema for ${kinds.slice(0, KINDS_SHOWN).join(", ")}${more}. Pass CRDs with --schemas DIR.`];
}

function summary({ applications, notRendered, notPreviewed, waived }: Checked, groups: FindingGroup[]): string {
  const count = (severity: Severity): string =>
    plural(groups.filter(({ first }) => first.severity === severity).length, severity);
  const counts = [count("error"), count("warning")];
  if (waived > 0) counts.push(`${waived} waived`);
  const sentences = [`Checked ${plural(applications, "Application")}: ${counts.join(", ")}.`];
  if (notRendered > 0) sentences.push(`${notRendered} more did not render.`);
  if (notPreviewed > 0) sentences.push(`${notPreviewed} more could not be previewed.`);
  return sentences.join(" ");
}
