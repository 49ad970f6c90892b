import { printable } from "../base/text.ts";
import type { Resource } from "../manifest/resource.ts";
import { applicationInfo } from "./application.ts";
import { type Member, whyNotPreviewed } from "./member.ts";
import type { Preview } from "./preview.ts";
import type { Fleet } from "./walk.ts";

export interface Listed {
  application: Resource;
  member: Member;
}

/**
 * Every selected Application of a fleet. The one that deploys the root stands for the root. An
 * ApplicationSet is listed itself only if it is broken or not previewed.
 */
export function listApplications(
  { members: [top, ...others], rootApplication }: Fleet,
  { selection }: Preview,
): Listed[] {
  const own = rootApplication && !others.some((it) => it.application === rootApplication);
  return [
    ...own ? [{ application: rootApplication, member: top }] : [],
    ...others.filter((it) => !it.applicationSet || stateOf(it) !== "yes").map((member) => ({
      application: member.application!,
      member,
    })),
  ].filter((listed) => selection.has({ name: nameOf(listed) }));
}

function nameOf({ application, member }: Listed): string {
  return member.applicationSet ? member.name : applicationInfo(application.object).name;
}

/** A table in the manner of kubectl's. */
export function formatListed(listed: readonly Listed[]): string {
  const rows = [
    ["NAME", "CLUSTER", "PROJECT", "SOURCE", "PREVIEW"],
    ...listed.map(({ application, member }) => {
      if (member.applicationSet) return [member.name, "-", "-", "-", stateOf(member)].map(printable);
      const { name, project } = applicationInfo(application.object);
      const kinds = member.sources.map(({ inputs }) => inputs.kind).join(",");
      return [name, member.cluster, project, kinds, stateOf(member)].map(printable);
    }),
  ];
  const widths = rows[0].map((_, column) => rows.reduce((width, row) => Math.max(width, row[column].length), 0));
  return rows.map((row) => `${row.map((cell, column) => cell.padEnd(widths[column])).join("   ").trimEnd()}\n`).join(
    "",
  );
}

function stateOf(member: Member): string {
  const [fault] = member.result?.faults ?? member.sources.flatMap(({ inputs }) => inputs.faults);
  if (fault) return `broken: ${fault.file ? `${fault.file}: ` : ""}${fault.message.split("\n")[0]}`;
  const reason = whyNotPreviewed(member);
  return reason === undefined ? "yes" : `no: ${reason}`;
}
