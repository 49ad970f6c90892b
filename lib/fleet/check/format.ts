import { formatFault } from "../../base/fault.ts";
import { plural, printable } from "../../base/text.ts";
import { emitJson } from "../../manifest/emit.ts";
import { labelled } from "../coverage.ts";
import type { Checked } from "./check.ts";
import type { Finding } from "./finding.ts";

export const CHECK_FORMATS = ["text", "json", "github"] as const;
const KINDS_SHOWN = 5;

/** `redact` is applied to all that comes from the repository. */
export function formatChecked(
  { findings: raw, applications, waived, withoutSchema }: Checked,
  format: string,
  redact: (text: string) => string,
): string {
  const findings = raw.map((it): Finding => (
    { ...it, file: it.file && redact(it.file), message: redact(it.message), hint: it.hint && redact(it.hint) }
  ));
  if (format === "json") return `${emitJson({ applications, findings, waived, withoutSchema }, 2)}\n`;
  const count = (severity: string): string =>
    plural(findings.filter((it) => it.severity === severity).length, severity);
  const summary = `Checked ${plural(applications, "Application")}: ${count("error")}, ${count("warning")}${
    waived > 0 ? `, ${waived} waived` : ""
  }.`;
  const lines = [
    ...findings.map(format === "github" ? annotation : text),
    ...unchecked(withoutSchema).map(redact),
    summary,
  ];
  return `${lines.join("\n")}\n`;
}

function unchecked(withoutSchema: Checked["withoutSchema"]): string[] {
  const kinds = Object.entries(withoutSchema).map(([kind, count]) => `${count} ${printable(kind)}`);
  if (kinds.length === 0) return [];
  const more = kinds.length > KINDS_SHOWN ? ` and ${plural(kinds.length - KINDS_SHOWN, "more kind")}` : "";
  return [`No schema for ${kinds.slice(0, KINDS_SHOWN).join(", ")}${more}. Pass CRDs with --schemas DIR.`];
}

function text(finding: Finding): string {
  return formatFault({ ...finding, message: `${finding.severity}: ${labelled(finding.message, finding.only)}` });
}

/** A workflow command of GitHub Actions. */
function annotation(finding: Finding): string {
  const { severity, file, line, rule, hint } = finding;
  const properties = Object.entries({ file, line, title: rule }).filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  const message = labelled(finding.message, finding.only) + (hint ? `\n${hint}` : "");
  return `::${severity} ${properties.join(",")}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}
