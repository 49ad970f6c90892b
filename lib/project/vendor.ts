import { pulled } from "../helm/archives.ts";
import { childOf, dirOf, resolvePath } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { type Fetch, readVendored, type Remote } from "../repository/vendored.ts";
import type { Context } from "./context.ts";
import type { RenderModes } from "./invocation.ts";
import type { RenderNotes } from "./notes.ts";
import { findUpwards, type Project, readProjectFile } from "./project.ts";
import { PROJECT_FILE } from "./project_file.ts";
import type { Session } from "./session.ts";

/** Hidden, so that no selector walks into it. */
const VENDOR_FOLDER = ".nyl-vendor";

/** Where one render keeps its copies of what it fetches. */
export interface Vendor {
  session: Session;
  tree: Tree;
  folder: string;
  modes: RenderModes;
  notes: RenderNotes;
}

export function vendorOf(context: Context): Vendor {
  const { session, tree, modes, notes } = context;
  return { session, tree, folder: vendorFolder(context), modes, notes };
}

/** Where a release's vendored files are, or would be. */
export function vendorFolder(context: Context): string {
  return vendorFolderOf(context.dir, context.project());
}

/** The same for any manifest in `dir`. */
export function vendorFolderOf(dir: string, { file, settings }: Pick<Project, "file" | "settings">): string {
  return settings.vendor_path ? resolvePath(dirOf(file!), settings.vendor_path) : childOf(dir, VENDOR_FOLDER);
}

/** The vendor folder for the files in `dir`, by the nyl.toml at or above it. */
export function vendorFolderFor(tree: Tree, dir: string): string {
  const file = findUpwards(tree, dir, [PROJECT_FILE]);
  return vendorFolderOf(dir, { file, settings: file === undefined ? {} : readProjectFile(tree, file).settings });
}

/** Tells `nyl vendor`, if it is running, that a release uses a remote. */
export function noteRemote({ folder, modes, notes }: Vendor, remote: Remote, content: Uint8Array): void {
  if (modes.vendor) notes.remotes.push({ folder, remote, content });
}

/** The vendored copy of a remote, if there is one to use. */
export function vendoredCopy(vendor: Vendor, remote: Remote): Uint8Array | undefined {
  const { modes, tree, folder } = vendor;
  if (!modes.vendor) return readVendored(tree, folder, remote);
  try {
    const content = modes.vendor === "update" ? undefined : readVendored(tree, folder, remote);
    if (content) noteRemote(vendor, remote, content);
    return content;
  } catch {
    // Vendoring replaces a damaged copy.
    return undefined;
  }
}

/** The content of a remote: its vendored copy, or else what `fetch` brings. */
export async function obtainRemote(
  vendor: Vendor,
  remote: Remote,
  fetch: Fetch,
): Promise<Uint8Array> {
  const copy = vendoredCopy(vendor, remote);
  if (copy) return copy;
  const content = await fetch(vendor.modes.vendor === "update");
  noteRemote(vendor, remote, content);
  return content;
}

/** The archive of a remote chart: its vendored copy, or else what a pull brings. */
export function archiveOf(remote: Remote, vendor: Vendor): Promise<Uint8Array> {
  return obtainRemote(vendor, remote, (afresh) => pulled(remote, vendor.session, afresh));
}
