import type { Fault } from "../base/fault.ts";
import type { UsedRemote } from "../project/notes.ts";
import { findUpwards, readProjectFile } from "../project/project.ts";
import { PROJECT_FILE } from "../project/project_file.ts";
import { vendorFolderOf } from "../project/vendor.ts";
import { repositoryOf } from "../render/run_job.ts";
import { dirOf } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { describeRemote, vendoredPaths } from "../repository/vendored.ts";
import { coverProfiles, findLacks } from "./coverage.ts";
import type { Preview } from "./preview.ts";
import { deployableProfiles } from "./profiles.ts";
import { type RenderedMember, renderWhole } from "./render_fleet.ts";
import type { Root } from "./root.ts";
import { OUTCOME_ONLY, walkWholeFleet } from "./summaries.ts";

export interface Needs {
  /** By the path of its lock. */
  needs: Map<string, UsedRemote>;
  /** The vendor folder of every release, whether or not it needs one now. */
  folders: Set<string>;
  /** What cannot be stored from here: remotes out of reach, and those of releases in other repositories or revisions. */
  elsewhere: Fault[];
  /** A sentence for each profile whose needs are not all known. */
  notCovered: string[];
}

/**
 * Renders some roots and all their Applications, in every profile that they may have, to learn what they fetch. Only
 * rendering tells what charts in charts need.
 */
export async function findNeeds(preview: Preview, roots: Root[]): Promise<Needs> {
  const found: Needs = { needs: new Map(), folders: new Set(), elsewhere: [], notCovered: [] };

  async function note({ name, sources, bySource }: RenderedMember): Promise<void> {
    for (const [index, { kind, path, remotes, notPreviewed }] of bySource.entries()) {
      const { job, local } = sources[index];
      // The remotes of Argo CD's own kinds of source are kept beside the root, wherever the source is.
      const folder = kind !== "nyl" ? job.root!.dir : local ? dirOf(path) : undefined;
      if (folder !== undefined) found.folders.add(folderFor(preview.tree, folder));
      if (notPreviewed && kind !== "plugin" && kind !== "directory") {
        found.elsewhere.push({
          message: `cannot vendor all that ${name} needs: ${notPreviewed}`,
          hint: "To go on without it, name the others with --app.",
        });
      }
      for (const used of remotes) {
        const { lock } = vendoredPaths(used.folder, used.remote);
        if (folder !== undefined) found.needs.set(lock, used);
        else if (!(await repositoryOf(job, preview)).view().kind(lock)) {
          found.elsewhere.push({
            message: `${path} needs ${describeRemote(used.remote)}, but is not read from this working tree`,
            hint: "Run nyl vendor on that file in a checkout of its repository and revision.",
          });
        }
      }
    }
  }

  for (const root of roots) {
    const { notCovered } = await coverProfiles(await deployableProfiles(preview, root), async (run) => {
      const fleet = await walkWholeFleet(preview, run.root, OUTCOME_ONLY);
      const { lacks, isLeftOut } = findLacks(run, fleet.members);
      const members = fleet.members.filter((member) => !isLeftOut(member));
      for (const member of await renderWhole(preview, { ...fleet, members })) await note(member);
      return { items: [], lacks };
    }, String);
    found.notCovered.push(...notCovered);
  }
  return found;
}

/** Not through the release's own context, which refuses nyl.toml to a release that had no use for it. */
function folderFor(tree: Tree, dir: string): string {
  const file = findUpwards(tree, dir, [PROJECT_FILE]);
  return vendorFolderOf(dir, { file, settings: file === undefined ? {} : readProjectFile(tree, file).settings });
}
