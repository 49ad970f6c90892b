// Checks one root in one profile.

import type { Comparison } from "../change/compare.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Rendered } from "../fleet/member_result.ts";
import type { Preview } from "../fleet/preview.ts";
import type { RootConfig } from "../fleet/root_config.ts";
import { renderWholeFleet, type Summarised } from "../fleet/whole_fleet.ts";
import type { KubeObject } from "../manifest/resource.ts";
import type { Finding } from "../report/finding.ts";
import { APPLICATION_FINDINGS, placedIn } from "./application_findings.ts";
import type { FleetSubject } from "./rule.ts";
import { customKindsIn } from "./rules/api_server.ts";
import { applyRules, inOrderOfTable, type RuleFinding } from "./table.ts";

export interface CheckedFleet {
  fleet: Fleet;
  rendered: readonly Rendered[];
  findings: Finding[];
  /** The kind of each object that has no schema. */
  withoutSchema: string[];
}

/** `definitions` are CRDs that the clusters have. With a comparison, the rules for a change are applied too. */
export async function checkFleet(
  preview: Preview,
  config: RootConfig,
  definitions: readonly KubeObject[],
  comparison: Comparison | undefined,
): Promise<CheckedFleet> {
  // These come first, since what they render is kept, and need not be rendered again with the whole fleet.
  const ofChange = comparison ? await applyRules("change", comparison) : [];
  const { fleet, rendered } = await renderWholeFleet(preview, config, APPLICATION_FINDINGS, (findings) => findings);
  const subject = { preview, fleet, rendered, definitions, comparison };
  const findings = inOrderOfTable([...await findingsIn(subject, rendered), ...ofChange]);
  return { fleet, rendered, findings, withoutSchema: customKindsIn(subject).withoutSchema };
}

/** The findings of the rules for a fleet, and those that were made for each of its rendered members. */
export async function findingsIn(
  subject: FleetSubject,
  rendered: readonly Summarised<RuleFinding[]>[],
): Promise<Finding[]> {
  return [...await applyRules("fleet", subject), ...rendered.flatMap(({ member, kept }) => placedIn(member, kept))];
}
