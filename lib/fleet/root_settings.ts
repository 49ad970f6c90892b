import { findUpwards, loadProject, readProjectFile } from "../project/project.ts";
import { PROJECT_FILE } from "../project/project_file.ts";
import { vendorFolderFor } from "../project/vendor.ts";
import type { RootSettings } from "../render/job.ts";
import { dirOf } from "../repository/paths.ts";
import type { Preview } from "./preview.ts";

/**
 * What the jobs below a root are told of it. The root's own folder is named only if its vendored copies are there, so
 * that the roots of one repository give the same jobs, and share their renders.
 */
export function rootSettings({ tree, headTree, modes }: Preview, folder: string, profile: string): RootSettings {
  const head = headTree.view();
  try {
    const file = findUpwards(head, folder, [PROJECT_FILE]);
    const hasVendorFolder = [head, tree.view()].some((view) => view.kind(vendorFolderFor(view, folder)) !== undefined);
    const dir = modes.vendor || hasVendorFolder ? folder : dirOf(file ?? PROJECT_FILE);
    if (file === undefined) return { dir, profile, kubernetes: undefined };
    const project = readProjectFile(head, file);
    const { settings } = project.profiles.has(profile) ? loadProject(head, file, profile) : project;
    return { dir, profile, kubernetes: settings.kubernetes };
  } catch {
    // The walk reports what is wrong with nyl.toml.
    return { dir: folder, profile, kubernetes: undefined };
  }
}
