import { cached } from "../../base/data.ts";
import { fail, Failure, faultsOf } from "../../base/fault.ts";
import { pulled, withDependencies } from "../../helm/archives.ts";
import { type ChartFolder, readChartFolder } from "../../helm/folder.ts";
import type { Context } from "../../project/context.ts";
import { gitTree } from "../../project/git_tree.ts";
import { archiveOf, noteRemote, vendoredCopy, vendorOf } from "../../project/vendor.ts";
import { requirePlainPaths } from "../../repository/files.ts";
import { childOf } from "../../repository/paths.ts";
import { suggestPath } from "../../repository/select.ts";
import { type Files, readTar, writeTar } from "../../repository/tar.ts";
import type { Tree } from "../../repository/tree.ts";
import { describeRemote, inRemote, type Remote } from "../../repository/vendored.ts";

/** A chart in a Git repository. It is vendored whole, as one archive with its dependencies. */
export async function gitChart(remote: Remote, context: Context): Promise<Files> {
  const { session } = context;
  const vendor = vendorOf(context);
  const copy = vendoredCopy(vendor, remote);
  if (copy) return unpack(copy);
  const tree = await gitTree(remote, session);
  if (tree.store === context.tree.store) {
    return withDependencies(folderIn(context.tree, remote), (dependency) => archiveOf(dependency, vendor));
  }
  try {
    const files = await withDependencies(
      folderIn(tree.view(), remote),
      (dependency) => pulled(dependency, session, context.modes.vendor === "update"),
    );
    if (context.modes.vendor) noteRemote(vendor, remote, writeTar(files));
    return files;
  } catch (error) {
    throw new Failure(faultsOf(error).map((fault) => fault.file ? inRemote(remote, fault) : fault));
  }
}

function folderIn(tree: Tree, remote: Remote): ChartFolder {
  const file = childOf(remote.name!, "Chart.yaml");
  if (!tree.kind(file)) fail(`${describeRemote(remote)} has no Chart.yaml`, { hint: suggestPath(tree, file) });
  return readChartFolder(tree, remote.name!);
}

const unpacked = new WeakMap<Uint8Array, Files>();

function unpack(archive: Uint8Array): Files {
  return cached(unpacked, archive, () => requirePlainPaths(readTar(archive), "the vendored chart"));
}
