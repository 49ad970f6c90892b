import { fail, Failure, faultsOf, mapAllAsync, messageOf } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";
import { decodeOutput } from "../base/text.ts";
import { pulled } from "../helm/archives.ts";
import { filesOfArchive } from "../helm/chart.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { readResources } from "../manifest/resource.ts";
import { gitTree } from "../project/git_tree.ts";
import type { Session } from "../project/session.ts";
import { downloadOnce } from "../repository/download.ts";
import { causeOf, failToFetch, isOutage } from "../repository/fetch_failure.ts";
import { requirePlainPaths, treeOfFiles } from "../repository/files.ts";
import { childOf, dirOf } from "../repository/paths.ts";
import { readTar, writeTar } from "../repository/tar.ts";
import { describeRemote, inRemote, type Obtain, type Remote } from "../repository/vendored.ts";
import { type KustomizationFolder, NO_LOAD_RESTRICTIONS, readKustomization } from "./folder.ts";

/** A remote base could be fetched, and something is wrong in it, so Argo CD would fail too. */
export class BrokenBase extends Failure {}

/** The folder with all that it wanted in place: remote files, charts and bases. `users` are the bases that led here. */
export async function withRemotes(
  folder: KustomizationFolder,
  session: Session,
  obtain: Obtain,
  users: string[] = [],
): Promise<KustomizationFolder> {
  const whole = {
    ...folder,
    files: new Map(folder.files),
    charts: new Set(folder.charts),
    needs: new Map(folder.needs),
  };
  const add = (path: string, content: Uint8Array): void => {
    if (folder.files.has(path)) fail(`"${path}" stands where a download belongs`);
    whole.files.set(path, content);
  };

  async function addChart(at: string, remote: Remote): Promise<void> {
    const files = await filesOfArchive(await obtain(remote, (afresh) => pulled(remote, session, afresh)));
    for (const [path, content] of requirePlainPaths(files, describeRemote(remote))) add(childOf(at, path), content);
  }

  async function addBase(at: string, remote: Remote): Promise<void> {
    const base = readBase(remote, await obtain(remote, () => fetchBase(remote, session, users)));
    for (const [path, content] of base.files) add(childOf(at, path), content);
    for (const chart of base.charts) whole.charts.add(childOf(at, chart));
    for (const [option, reason] of base.needs) {
      if (!whole.needs.has(option)) whole.needs.set(option, inRemote(remote, reason));
    }
  }

  /** Kustomize downloads a URL such as https://host/org/repo/base, and clones it if that brings no manifests. */
  async function addFileOrBase(at: string, file: Remote, base: Remote): Promise<void> {
    try {
      return add(at, await obtain(file, () => downloadManifests(file, session)));
    } catch (error) {
      // Any other fault, such as a damaged vendored copy, stands.
      const cause = causeOf(error);
      if (cause === undefined || isOutage(cause)) throw error;
    }
    await addBase(childOf(at, "repository"), base);
    add(
      childOf(at, "kustomization.yaml"),
      new TextEncoder().encode(emitYaml({ resources: [`./repository/${base.name}`] })),
    );
  }

  await mapAllAsync([...folder.wanted], async ([at, { remote, orBase }]) => {
    if (orBase) return addFileOrBase(at, remote, orBase);
    if (remote.type === "manifest") return add(at, await obtain(remote, () => downloadOnce(remote.url, session)));
    return remote.type === "chart" ? addChart(at, remote) : addBase(at, remote);
  }, ([, { place }]) => place);
  return { ...whole, wanted: new Map() };
}

/** A Git server may answer with a web page. */
async function downloadManifests({ url }: Remote, session: Session): Promise<Uint8Array> {
  const bytes = await downloadOnce(url, session);
  try {
    readResources({ file: url, text: decodeOutput(bytes) });
    return bytes;
  } catch (error) {
    failToFetch({ url, action: `fetch ${url}` }, "other", messageOf(error));
  }
}

/** A remote base as one archive, with the remotes that it names in turn. That archive is what `nyl vendor` stores. */
async function fetchBase(remote: Remote, session: Session, users: string[]): Promise<Uint8Array> {
  const chain = [...users, describeRemote(remote)];
  if (users.includes(describeRemote(remote))) fail(`remote bases lead to each other: ${chain.join(" -> ")}`);
  if (chain.length > LIMITS.remoteBaseDepth) fail(`remote bases go more than ${LIMITS.remoteBaseDepth} levels deep`);
  const tree = await gitTree(remote, session);
  let folder: KustomizationFolder | undefined;
  try {
    folder = readKustomization(tree.view(), remote.name!);
    const whole = await withRemotes(requireUsable(folder, remote), session, (_, fetch) => fetch(false), chain);
    return writeTar(whole.files);
  } catch (error) {
    throw new (folder ? Failure : BrokenBase)(faultsOf(error).map((fault) => inRemote(remote, fault)));
  }
}

/** The archive may be a vendored one that anybody wrote, so it is read with the same care as a repository. */
function readBase(remote: Remote, archive: Uint8Array): KustomizationFolder {
  try {
    const base = requireUsable(readKustomization(treeOfFiles(readTar(archive), "the archive"), remote.name!), remote);
    return base.wanted.size === 0 ? base : fail("the archive is not complete", { hint: "Run nyl vendor --update." });
  } catch (error) {
    throw new Failure(faultsOf(error).map((fault) => inRemote(remote, fault)));
  }
}

function requireUsable(base: KustomizationFolder, { name }: Remote): KustomizationFolder {
  if (base.unsupported.length > 0) throw new Failure(base.unsupported);
  if (dirOf(base.file) !== name) fail(`"${name}" is a symbolic link`, { hint: `Name ${dirOf(base.file)} itself.` });
  const outside = base.needs.get(NO_LOAD_RESTRICTIONS);
  if (outside) throw new Failure([{ ...outside, hint: "Kustomize never allows that in a remote base." }]);
  return base;
}
