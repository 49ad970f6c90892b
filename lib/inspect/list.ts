import { printable } from "../base/text.ts";
import { applicationInfo } from "../fleet/application.ts";
import { knownFaults, type Member } from "../fleet/member.ts";
import { type MemberResult, whyNotPreviewed } from "../fleet/member_result.ts";
import type { Resource } from "../manifest/resource.ts";

/** One line of `nyl list`. */
export interface Listed {
  resource: Resource;
  name: string;
  cluster: string;
  project: string;
  /** The kind of each source. */
  sources: string;
  /** "yes", or why the Application cannot be previewed. */
  preview: string;
}

/**
 * The line for a member, if it has one. A root stands for the Application that deploys it, and an ApplicationSet is
 * listed itself only if it is broken or not previewed.
 */
export function listed(member: Member, result: MemberResult | undefined): Listed[] {
  const preview = stateOf(member, result);
  if (member.kind === "set") {
    const { resource, name } = member;
    return preview === "yes" ? [] : [{ resource, name, cluster: "-", project: "-", sources: "-", preview }];
  }
  const resource = member.kind === "root" ? member.deployedBy : member.resource;
  if (!resource) return [];
  const { name, project } = applicationInfo(resource.object);
  // A root folder's two sources are one to its Application.
  const sources = member.kind === "root" ? member.sources.slice(0, 1) : member.sources;
  const kinds = sources.map(({ inputs }) => inputs.kind).join(",");
  return [{ resource, name, cluster: member.cluster.name, project, sources: kinds, preview }];
}

function stateOf(member: Member, result: MemberResult | undefined): string {
  const [fault] = result?.faults ?? knownFaults(member);
  if (fault) return `broken: ${fault.file ? `${fault.file}: ` : ""}${fault.message.split("\n")[0]}`;
  const reason = whyNotPreviewed(member, result);
  return reason === undefined ? "yes" : `no: ${reason}`;
}

/** A table in the manner of kubectl's. */
export function formatListed(lines: readonly Listed[]): string {
  const rows = [
    ["NAME", "CLUSTER", "PROJECT", "SOURCE", "PREVIEW"],
    ...lines.map(({ name, cluster, project, sources, preview }) =>
      [name, cluster, project, sources, preview].map(printable)
    ),
  ];
  const widths = rows[0].map((_, column) => rows.reduce((width, row) => Math.max(width, row[column].length), 0));
  const aligned = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column])).join("   ");
  return rows.map((row) => `${aligned(row).trimEnd()}\n`).join("");
}
