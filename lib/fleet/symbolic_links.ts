import { repositoryQueryOf } from "../argocd/application_source.ts";
import { isOn } from "../argocd/installation.ts";
import { SETTING } from "../argocd/setting_keys.ts";
import { hasOwnApplication, type Member, sourcesIn } from "./member.ts";
import type { Preview } from "./preview.ts";
import { repositoryKey } from "./working_tree.ts";

/** Whether a link that leads out of the previewed repository, from anywhere in it, would fail a member. */
export function mindsLinks(member: Member, { origins }: Preview): boolean {
  const { installation } = member;
  if (!installation || !hasOwnApplication(member) || isOn(installation, SETTING.outOfBoundsLinks)) return false;
  return sourcesIn(member).some(({ job: { source } }) =>
    origins.workingTreeKeys.has(repositoryKey(repositoryQueryOf(source)))
  );
}
