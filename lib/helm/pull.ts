import { textAt } from "../base/data.ts";
import { fail, Failure, type FetchCause } from "../base/fault.ts";
import { LIMITS, MiB } from "../base/limits.ts";
import { decodeOutput } from "../base/text.ts";
import { isRange } from "../base/version_range.ts";
import { host } from "../host/mod.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { type Access, argoCdCertificates, timeLimit } from "../repository/access.ts";
import { findBytes, readRecord, writeRecord } from "../repository/cached_bytes.ts";
import { exactArchive, keptArchive, newestArchive, type Publication } from "../repository/charts/archive_cache.ts";
import { type ChartIndex, confirmedIndex, entriesFor, parseIndex } from "../repository/charts/chart_index.ts";
import { chartKey, repositoryLogin } from "../repository/charts/logins.ts";
import { digestOfTag } from "../repository/charts/registry.ts";
import { causeAtRepository, causeIn, failToFetch, type Target } from "../repository/fetch_failure.ts";
import { type FetchRequest, withRetries } from "../repository/retry.ts";
import { readTar } from "../repository/tar.ts";
import { traffic } from "../repository/traffic.ts";
import { gunzip, oncePerRun, refuseOffline, withProgress } from "../repository/transfer.ts";
import { describeRemote, type Remote } from "../repository/vendored.ts";
import { isDigest, isExact } from "./remote.ts";
import { runHelm } from "./run.ts";

/** A chart in a repository or registry, on its way to being pulled. */
interface Pull extends Target {
  remote: Remote;
  version: string;
  access: Access;
  /** Whether a cached copy can stand in for an answer. */
  hasCopy: boolean;
}

/** The time for a question that can go unanswered. */
const BRIEF_SECONDS = 10;
/** Where helm keeps the index of the repository that it knows as `source`. */
const INDEX_FILE = "cache/repository/source-index.yaml";

/** The archive of a chart in a repository or registry. With `afresh`, it is pulled even if the cache has it. */
export function pullChart(remote: Remote, access: Access, afresh: boolean): Promise<Uint8Array> {
  const { url, name, version = "*" } = remote;
  const lookUp = (hasCopy: boolean): Promise<Publication> => {
    const pull = { url, action: `pull ${describeRemote(remote)}`, remote, version, access, hasCopy };
    return name === undefined ? lookUpInRegistry(pull) : lookUpInIndex(pull, name);
  };
  return oncePerRun(access, JSON.stringify(["chart", url, name, version]), async () => {
    if (afresh) return access.offline ? refuseOffline(remote) : (await lookUp(false)).pull(undefined);
    return (isExact(version) ? exactArchive : newestArchive)(remote, access, lookUp);
  });
}

async function lookUpInIndex(pull: Pull, name: string): Promise<Publication> {
  const entries = entriesFor(await currentIndex(pull), pull.url, name, pull.version);
  // helm reads a whole index for every pull, so it is given only the entries that matter.
  const index = emitYaml({ apiVersion: "v1", entries: { [name]: entries } });
  const args = [`--version=${pull.version}`, "--", `source/${name}`];
  return { id: host.sha256(index), pull: (key) => pullArchive({ ...pull, hasCopy: false }, key, args, index) };
}

async function lookUpInRegistry(pull: Pull): Promise<Publication> {
  const { url, version, access } = pull;
  const publication = (id: string, args: string[]): Publication => ({
    id,
    pull: (key) => pullArchive({ ...pull, hasCopy: false }, key, args),
  });
  if (isDigest(version)) return publication(version, ["--", `${url}@${version}`]);
  if (!isExact(version) && !isRange(version)) {
    // helm takes no tag but a version, though it does take a digest.
    const request = requestFor(pull, chartKey(url, access.env, "tag", version));
    const digest = await withRetries(request, access, () => digestOfTag(pull, version, secondsFor(pull), access));
    return publication(digest, ["--", `${url}@${digest}`]);
  }
  const args = [`--version=${version}`, "--", url];
  // helm may have certificates or credentials that nyl's own request lacks, so its pull is the answer that counts.
  const digest = isExact(version) &&
    await digestOfTag(pull, version, secondsFor({ ...pull, hasCopy: true }), access).catch(() => undefined);
  if (digest) return publication(digest, args);
  const archive = await pullArchive(pull, undefined, args);
  return { id: host.sha256(archive), pull: (key) => keptArchive(key, access, () => Promise.resolve(archive)) };
}

/** The index of a chart repository as it is now. All the charts of a run share it, and so do concurrent runs. */
function currentIndex(pull: Pull): Promise<ChartIndex> {
  const { url, access } = pull;
  const key = chartKey(url, access.env, "index");
  const target = { ...pull, action: `read the chart repository ${url}` };

  async function refresh(): Promise<ChartIndex> {
    const last = readRecord<{ index: ChartIndex; timeMs: number }>(access.cache, key);
    if (last && last.timeMs >= performance.timeOrigin) return last.index;
    const confirmed = last && await confirmedIndex(url, last.index, secondsFor({ ...pull, hasCopy: true }), access);
    const index = confirmed ?? await inHelmFolder(target, (cwd) => fetchIndex(target, cwd));
    writeRecord(access.cache, key, { index, timeMs: Date.now() });
    return index;
  }
  const ask = (): Promise<ChartIndex> => withRetries({ ...requestFor(target, key), isCached: true }, access, refresh);
  // A chart that has no copy to fall back on must not share the brief attempt of one that has.
  return oncePerRun(access, `${key}\0${pull.hasCopy}`, ask);
}

async function fetchIndex(pull: Pull, cwd: string): Promise<ChartIndex> {
  const args = ["repo", "update"];
  const { stdout, stderr } = await runHelm(pull.access, { args, cwd, timeoutSeconds: secondsFor(pull) });
  if (host.lstat(`${cwd}/${INDEX_FILE}`)) {
    const bytes = host.readFile(`${cwd}/${INDEX_FILE}`);
    traffic.bytesFetched += bytes.length;
    return parseIndex(bytes);
  }
  // helm prints the cause indented on standard output, and Helm 3 then exits with 0.
  const complaint = /^\t(.*)/m.exec(decodeOutput(stdout))?.[1] ?? decodeOutput(stderr);
  failToFetch(pull, causeAtRepository(complaint), complaint);
}

/** Runs `helm pull` with `args`, unless the cache has the archive under `key`. */
function pullArchive(pull: Pull, key: string | undefined, args: string[], index?: string): Promise<Uint8Array> {
  const { access } = pull;
  const found = key && findBytes(access.cache, key);
  if (found) return Promise.resolve(found);

  async function pullInto(cwd: string): Promise<Uint8Array> {
    access.log.debug("helm-chart", `pulling ${describeRemote(pull.remote)}`);
    host.makeDir(`${cwd}/cache/repository`);
    host.makeDir(`${cwd}/pulled`);
    if (index) host.writeFile(`${cwd}/${INDEX_FILE}`, index);
    const caFile = index ? undefined : argoCdCertificates(access.env, pull.url);
    const flags = ["--destination=pulled", ...caFile ? [`--ca-file=${caFile}`] : []];
    const result = await runHelm(access, { args: ["pull", ...flags, ...args], cwd, timeoutSeconds: secondsFor(pull) });
    if (!result.success) refusePull(pull, decodeOutput(result.stderr));
    return readArchive(pull, `${cwd}/pulled`);
  }
  const request = requestFor(pull, key ?? chartKey(pull.url, access.env, "pull", ...args));
  const attempt = (): Promise<Uint8Array> => keptArchive(key, access, () => inHelmFolder(pull, pullInto));
  return withRetries({ ...request, isCached: key !== undefined }, access, attempt);
}

/** Runs `work` in a private folder where helm knows a chart repository as `source`, with the user's login for it. */
function inHelmFolder<T>({ url, action, access }: Pull, work: (cwd: string) => Promise<T>): Promise<T> {
  return access.cache.withRoom(async () => {
    const cwd = access.cache.workDir();
    try {
      // On its command line, helm would take credentials only where other users can see them.
      const login = repositoryLogin(url, access.env);
      const caFile = textAt(login, ["caFile"]) || argoCdCertificates(access.env, url) || "";
      const repositories = url.startsWith("oci:") ? [] : [{ ...login, name: "source", url, caFile }];
      host.writeFile(`${cwd}/repositories.yaml`, emitYaml({ repositories }));
      return await withProgress(access, () => action, () => work(cwd));
    } finally {
      host.remove(cwd);
    }
  });
}

function secondsFor({ access, hasCopy }: Pull): number {
  return Math.min(timeLimit(access.env, "helm", LIMITS.pullSeconds), hasCopy ? BRIEF_SECONDS : Infinity);
}

function requestFor(pull: Pull, key: string): FetchRequest {
  const { url, action, hasCopy } = pull;
  return { url, action, client: "helm", key, seconds: secondsFor(pull), triesOnce: hasCopy };
}

/** How helm says that a registry has no such tag, or none within a range. */
const NO_SUCH_TAG = /: not found\s*$|could not locate a version matching|unable to locate any tags/i;
const KEYCHAIN_HINT = 'The registry settings name a keychain, by "credsStore" or "credHelpers", that is not here. ' +
  'Write the login under "auths" instead.';

function refusePull(pull: Pull, complaint: string): never {
  const details = complaint.replace(/^Error: /, "").trim();
  if (/docker-credential-/.test(details)) failToFetch(pull, "denied", `${details}\n${KEYCHAIN_HINT}`);
  const cause: FetchCause = NO_SUCH_TAG.test(details) ? "not-found" : causeIn(details);
  failToFetch(pull, cause, details);
}

/** helm saves whatever a server answers with status 200, be it a maintenance page or half an archive. */
async function readArchive(pull: Pull, dir: string): Promise<Uint8Array> {
  const file = `${dir}/${host.readDir(dir).at(0)?.name ?? failToFetch(pull, "other", "helm wrote no archive")}`;
  if ((host.lstat(file)?.size ?? 0) > LIMITS.fileBytes) {
    fail(`${describeRemote(pull.remote)} is larger than the limit of ${LIMITS.fileBytes / MiB} MiB`);
  }
  const archive = host.readFile(file);
  traffic.bytesFetched += archive.length;
  try {
    const paths = readTar(await gunzip(archive, LIMITS.chartBytes)).keys();
    if (!paths.some((path) => /^[^/\\]+[/\\]Chart\.yaml$/.test(path))) fail("it holds no Chart.yaml");
    return archive;
  } catch (error) {
    const reason = error instanceof Failure ? error.message : "it is no gzip file, or is cut short";
    failToFetch(pull, "other", `the server sent no usable chart archive: ${reason}`);
  }
}
