import { childOf, dirOf, resolvePath } from "../source/paths.ts";
import { readVendored, type Remote } from "../source/vendored.ts";
import type { Context } from "./context.ts";
import type { Project } from "./project.ts";

/** Hidden, so that no selector walks into it. */
const VENDOR_FOLDER = ".nyl-vendor";

/** Where a release's vendored files are, or would be. */
export function vendorFolder(context: Context): string {
  return vendorFolderOf(context.dir, context.project());
}

/** The same for any manifest in `dir`. */
export function vendorFolderOf(dir: string, { file, settings }: Pick<Project, "file" | "settings">): string {
  return settings.vendor_path ? resolvePath(dirOf(file!), settings.vendor_path) : childOf(dir, VENDOR_FOLDER);
}

/** Tells `nyl vendor`, if it is running, that a release uses a remote. */
export function reportNeed(context: Context, remote: Remote, content: Uint8Array): void {
  const { session, tree, invocation: { file } } = context;
  session.vendoring?.need({ tree, file, folder: vendorFolder(context) }, remote, content);
}

/** The vendored copy of a remote, if there is one to use. */
export function vendoredCopy(context: Context, remote: Remote): Uint8Array | undefined {
  const { vendoring } = context.session;
  const folder = vendorFolder(context);
  if (!vendoring) return readVendored(context.tree, folder, remote);
  try {
    const content = vendoring.update ? undefined : readVendored(context.tree, folder, remote);
    if (content) reportNeed(context, remote, content);
    return content;
  } catch {
    // Vendoring replaces a damaged copy.
    return undefined;
  }
}

/** The content of a remote: its vendored copy, or else what `fetch` brings. */
export async function obtainRemote(
  context: Context,
  remote: Remote,
  fetch: () => Promise<Uint8Array>,
): Promise<Uint8Array> {
  const copy = vendoredCopy(context, remote);
  if (copy) return copy;
  const content = await fetch();
  reportNeed(context, remote, content);
  return content;
}
