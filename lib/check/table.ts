import type { Finding } from "../report/finding.ts";
import type { AnyRule, Flaw, Rule, Subjects } from "./rule.ts";
import { apiServer } from "./rules/api_server.ts";
import { base } from "./rules/base.ts";
import { ciphertext } from "./rules/ciphertext.ts";
import { helmVersion } from "./rules/helm_version.ts";
import { ignoredOverride } from "./rules/ignored_override.ts";
import { missingReference } from "./rules/missing_reference.ts";
import { nameReused } from "./rules/name_reused.ts";
import { noNamespace } from "./rules/no_namespace.ts";
import { notCovered } from "./rules/not_covered.ts";
import { notIncluded } from "./rules/not_included.ts";
import { notPermitted } from "./rules/not_permitted.ts";
import { notPreviewed } from "./rules/not_previewed.ts";
import { notSelected } from "./rules/not_selected.ts";
import { notSent } from "./rules/not_sent.ts";
import { noticedWhileRendering } from "./rules/noticed_while_rendering.ts";
import { ownedTwice } from "./rules/owned_twice.ts";
import { render, renderAgain } from "./rules/render.ts";
import { stillReferenced } from "./rules/still_referenced.ts";
import { syncOption } from "./rules/sync_option.ts";
import { unforeseenApplication } from "./rules/unforeseen_application.ts";
import { unknownProject } from "./rules/unknown_project.ts";
import { unstable } from "./rules/unstable.ts";
import { wideTransfer } from "./rules/wide_transfer.ts";

/** Every rule of `check`, in the order in which it reports their findings. */
export const RULE_TABLE: readonly AnyRule[] = [
  render,
  renderAgain,
  unstable,
  ownedTwice,
  notCovered,
  notSent,
  wideTransfer,
  unforeseenApplication,
  ignoredOverride,
  ...noticedWhileRendering,
  ciphertext,
  nameReused,
  notPermitted,
  unknownProject,
  noNamespace,
  syncOption,
  ...apiServer,
  missingReference,
  notPreviewed,
  helmVersion,
  stillReferenced,
  base,
  notIncluded,
  notSelected,
];

/** A flaw, with the name and the severity that its rule gives it. */
export type RuleFinding = Finding & Flaw;

/** Runs all the rules of one scope on a subject. */
export async function applyRules<Scope extends keyof Subjects>(
  scope: Scope,
  subject: Subjects[Scope],
): Promise<RuleFinding[]> {
  const findings: RuleFinding[] = [];
  for (const rule of RULE_TABLE) {
    if (rule.scope !== scope) continue;
    const { name, severity, find } = rule as unknown as Rule<Scope>;
    const flaws = find(subject);
    // Most rules answer at once, and are run for each of many thousand Applications.
    for (const flaw of Array.isArray(flaws) ? flaws : await flaws) {
      findings.push({ ...flaw, severity: flaw.severity ?? severity, rule: name });
    }
  }
  return findings;
}

export function inOrderOfTable(findings: readonly Finding[]): Finding[] {
  const names = RULE_TABLE.map(({ name }) => name);
  return findings.toSorted((a, b) => names.indexOf(a.rule) - names.indexOf(b.rule));
}
