/** Says each finding once, however many Applications and objects it is found in. */

import { formatPlace } from "../base/fault.ts";
import { plural } from "../base/text.ts";
import { emitJson } from "../manifest/emit.ts";
import { formatIdentity } from "../manifest/identity.ts";
import { asReason, isUnavailable } from "../repository/fetch_failure.ts";
import { type Finding, labelled } from "./finding.ts";
import { distinct, listSome, withoutNames } from "./names.ts";

/** Findings that have one cause. The first stands for them all. */
export interface FindingGroup {
  first: Finding;
  applications: string[];
  /** The environments and profiles that any of them holds for, if not all. */
  only?: string[];
  otherPlaces: string[];
  otherObjects: string[];
}

export function groupFindings(findings: readonly Finding[]): FindingGroup[] {
  return [...Map.groupBy(findings, causeOf).values()].map((same) => ({
    first: same[0],
    applications: distinct(same.flatMap(({ application }) => application ?? [])),
    only: same.every(({ only }) => only) ? distinct(same.flatMap(({ only }) => only ?? [])) : undefined,
    otherPlaces: others(same, formatPlace),
    otherObjects: others(same, ({ object }) => object ? formatIdentity(object) : ""),
  }));
}

function causeOf(finding: Finding): string {
  const { severity, rule, message, hint = "", application = "", object } = finding;
  // A host that is down fails each chart with a message of its own.
  if (isUnavailable(finding)) return emitJson([severity, rule, asReason(finding)]);
  const names = [application, object?.name ?? "", object?.namespace ?? ""];
  return emitJson([severity, rule, withoutNames(`${message}\n${hint}`, names)]);
}

/** What the findings after the first have and the first has not. */
function others(same: Finding[], nameOf: (finding: Finding) => string): string[] {
  return distinct(same.map(nameOf)).slice(1).filter((name) => name !== "");
}

const some = listSome(10);

/** The message, then what to do about it, and where else it holds. The first line starts with the file and line. */
export function describeFindings({ first, only, otherPlaces, otherObjects }: FindingGroup): string[] {
  const place = first.file ? `${formatPlace(first)}: ` : "";
  const lines = `${place}${first.severity}: ${labelled(first.message, only)}`.split("\n");
  if (first.hint) lines.push(...first.hint.split("\n"));
  if (otherObjects.length > 0) lines.push(`Also for ${some(otherObjects)}.`);
  if (otherPlaces.length > 0) lines.push(`Also at ${some(otherPlaces)}.`);
  return lines;
}

/** `Rule unknown-field, in 2 Applications: web, api.` */
export function describeReach(rule: string, applications: readonly string[]): string {
  if (applications.length === 0) return `Rule ${rule}.`;
  const count = applications.length === 1 ? "" : `${plural(applications.length, "Application")}: `;
  return `Rule ${rule}, in ${count}${some(applications)}.`;
}
