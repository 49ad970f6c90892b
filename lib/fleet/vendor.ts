import type { Fault } from "../base/fault.ts";
import { findUpwards, readProjectFile } from "../project/project.ts";
import { PROJECT_FILE } from "../project/project_file.ts";
import type { Vendoring } from "../project/session.ts";
import { vendorFolderOf } from "../project/vendor.ts";
import { dirOf } from "../source/paths.ts";
import type { Tree } from "../source/tree.ts";
import { describeRemote, type Remote, vendoredPaths } from "../source/vendored.ts";
import { coverProfiles, findLacks } from "./coverage.ts";
import type { Preview } from "./preview.ts";
import { deployableProfiles } from "./profiles.ts";
import { renderWhole } from "./render_fleet.ts";
import type { Root } from "./root.ts";
import { walkFleet } from "./walk.ts";

/** A remote that belongs in a vendor folder of this repository. */
export interface Need {
  folder: string;
  remote: Remote;
  content: Uint8Array;
}

export interface Needs {
  /** By the path of its lock. */
  needs: Map<string, Need>;
  /** The vendor folder of every release, whether or not it needs one now. */
  folders: Set<string>;
  /** What releases in other repositories or revisions lack, which cannot be stored from here. */
  elsewhere: Fault[];
  /** A sentence for each profile whose needs are not all known. */
  notCovered: string[];
}

/**
 * Renders some roots and all their Applications, in every profile that they may have, to learn what they fetch. Only
 * rendering tells what charts in charts need.
 */
export async function findNeeds(preview: Preview, roots: Root[], update: boolean): Promise<Needs> {
  const found: Needs = { needs: new Map(), folders: new Set(), elsewhere: [], notCovered: [] };
  const vendoring: Vendoring = {
    update,
    need({ tree, file, folder }, remote, content) {
      const { lock } = vendoredPaths(folder, remote);
      if (tree.store === preview.tree.store) found.needs.set(lock, { folder, remote, content });
      else if (!tree.kind(lock)) {
        found.elsewhere.push({
          message: `${file} needs ${describeRemote(remote)}, but is not read from this working tree`,
          hint: "Run nyl vendor on that file in a checkout of its repository and revision.",
        });
      }
    },
  };
  const session = { ...preview.session, vendoring };
  for (const root of roots) {
    const { notCovered } = await coverProfiles(deployableProfiles(preview, root), async (run) => {
      const fleet = await walkFleet({ ...preview, session }, run.root);
      const { lacks, isLeftOut } = await findLacks(run, fleet.members);
      const members = fleet.members.filter((member) => !isLeftOut(member));
      for (const { unit } of await renderWhole({ ...fleet, members }, session.log)) {
        if (unit.local) found.folders.add(folderFor(preview.tree, unit.invocation.file));
      }
      return { items: [], lacks };
    }, String);
    found.notCovered.push(...notCovered);
  }
  return found;
}

/** Not through the release's own context, which refuses nyl.toml to a release that had no use for it. */
function folderFor(tree: Tree, manifest: string): string {
  const dir = dirOf(manifest);
  const file = findUpwards(tree, dir, [PROJECT_FILE]);
  return vendorFolderOf(dir, { file, settings: file === undefined ? {} : readProjectFile(tree, file).settings });
}
