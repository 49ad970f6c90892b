/** The output of `check`. */

import { plural, printable } from "../base/text.ts";
import { emitJson } from "../manifest/emit.ts";
import { annotationsOf } from "./annotations.ts";
import type { Checked, Finding, Severity } from "./finding.ts";
import { findingLines } from "./finding_text.ts";

export const CHECK_FORMATS = ["text", "json", "github"] as const;

const KINDS_SHOWN = 5;

/** `redact` is applied to all that comes from the repository. */
export function formatChecked(checked: Checked, format: string, redact: (text: string) => string): string {
  const findings = checked.findings.map((finding) => redacted(finding, redact));
  if (format === "json") return `${emitJson({ ...checked, findings }, 2)}\n`;
  const lines = [
    ...format === "github" ? annotationsOf(findings) : findingLines(findings),
    ...uncheckedKinds(checked.withoutSchema).map(redact),
    summary(checked),
  ];
  return `${lines.join("\n")}\n`;
}

function redacted(finding: Finding, redact: (text: string) => string): Finding {
  const { file, message, hint } = finding;
  return { ...finding, file: file && redact(file), message: redact(message), hint: hint && redact(hint) };
}

function uncheckedKinds(withoutSchema: Checked["withoutSchema"]): string[] {
  const kinds = Object.entries(withoutSchema).map(([kind, count]) => `${count} ${printable(kind)}`);
  if (kinds.length === 0) return [];
  const more = kinds.length > KINDS_SHOWN ? ` and ${plural(kinds.length - KINDS_SHOWN, "more kind")}` : "";
  return [`No schema for ${kinds.slice(0, KINDS_SHOWN).join(", ")}${more}. Pass CRDs with --schemas DIR.`];
}

function summary({ findings, applications, notRendered, notPreviewed, waived }: Checked): string {
  const count = (severity: Severity): string =>
    plural(findings.filter((finding) => finding.severity === severity).length, severity);
  const counts = [count("error"), count("warning")];
  if (waived > 0) counts.push(`${waived} waived`);
  const sentences = [`Checked ${plural(applications, "Application")}: ${counts.join(", ")}.`];
  if (notRendered > 0) sentences.push(`${notRendered} more did not render.`);
  if (notPreviewed > 0) sentences.push(`${notPreviewed} more could not be previewed.`);
  return sentences.join(" ");
}
