import { listAt, type Mapping, textAt } from "../base/data.ts";
import { fail, Failure } from "../base/fault.ts";
import { LIMITS, MiB } from "../base/limits.ts";
import { outputOf } from "../base/program.ts";
import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { parseYaml } from "../manifest/parse_yaml.ts";
import type { Access } from "../repository/access.ts";
import { cachedBytes } from "../repository/cached_bytes.ts";
import { TIMEOUT_HINT, timeoutOf } from "../repository/download.ts";
import { argoCdCertificates } from "../repository/git/run.ts";
import { readTar } from "../repository/tar.ts";
import { gunzip, oncePerRun, refuseOffline, withProgress } from "../repository/transfer.ts";
import { describeRemote, type Remote } from "../repository/vendored.ts";
import { isExact } from "./remote.ts";
import { runHelm } from "./run.ts";

/** The archive of a chart in a repository or registry. A range is resolved anew in every run. */
export function pullChart(remote: Remote, access: Access, afresh: boolean): Promise<Uint8Array> {
  const key = JSON.stringify(["verified chart archive", remote.url, remote.name, remote.version]);
  const fetch = (): Promise<Uint8Array> => access.cache.withRoom(() => pull(remote, access));
  return oncePerRun(
    access,
    key,
    afresh || !isExact(remote.version!) ? fetch : () => cachedBytes(access.cache, key, fetch),
  );
}

async function pull(remote: Remote, access: Access): Promise<Uint8Array> {
  const what = describeRemote(remote);
  if (access.offline) refuseOffline(what);
  access.log.debug("helm-chart", `pulling ${what}`);
  const [cwd, timeoutSeconds] = [access.cache.workDir(), timeoutOf(access, LIMITS.pullSeconds)];
  const login = remote.name === undefined ? undefined : configuredRepository(remote.url, access.env);
  const caFile = textAt(login, ["caFile"]) || argoCdCertificates(access.env, remote.url);
  const repositories = [{ ...login, name: "source", caFile }];
  if (login) host.writeFile(`${cwd}/repositories.yaml`, emitYaml({ repositories }));
  try {
    await withProgress(access, () => `pulling ${what}`, async () => {
      for (const args of commandsFor(remote, login !== undefined, caFile)) {
        outputOf(await runHelm(access, { args, cwd, timeoutSeconds, timeoutHint: TIMEOUT_HINT }), `pull ${what}`);
      }
    });
    const { name } = host.readDir(cwd).find(({ name }) => name !== "repositories.yaml" && name !== "cache") ??
      fail(`cannot pull ${what}: helm wrote no archive`);
    if (host.lstat(`${cwd}/${name}`)!.size > LIMITS.fileBytes) {
      fail(`${what} is larger than the limit of ${LIMITS.fileBytes / MiB} MiB`);
    }
    return await requireChart(host.readFile(`${cwd}/${name}`), what);
  } finally {
    host.remove(cwd);
  }
}

/** Helm saves whatever a server answers with status 200, be it a maintenance page or half an archive. */
async function requireChart(archive: Uint8Array, what: string): Promise<Uint8Array> {
  try {
    const paths = readTar(await gunzip(archive, LIMITS.chartBytes)).keys();
    if (!paths.some((path) => /^[^/\\]+[/\\]Chart\.yaml$/.test(path))) fail("it holds no Chart.yaml");
    return archive;
  } catch (error) {
    const reason = error instanceof Failure ? error.message : "it is no gzip file, or is cut short";
    fail(`cannot pull ${what}: the server sent no usable chart archive: ${reason}`, {
      hint: "Nothing was cached. Try again once the server is well.",
    });
  }
}

function commandsFor({ url, name, version }: Remote, configured: boolean, caFile?: string): string[][] {
  const trusting = ["pull", ...caFile ? [`--ca-file=${caFile}`] : []];
  if (version!.startsWith("sha256:")) return [[...trusting, "--", `${url}@${version}`]];
  const pull = [...trusting, `--version=${version}`];
  if (name === undefined) return [[...pull, "--", url]];
  // With --repo, helm would take credentials only as arguments, which other users can see.
  if (configured) return [["repo", "update"], [...pull, "--", `source/${name}`]];
  return [[...pull, `--repo=${url}`, "--", name]];
}

/** What `helm repo add` stored for a URL: credentials and certificates. */
function configuredRepository(url: string, env: Record<string, string>): Mapping | undefined {
  const settings = env.XDG_CONFIG_HOME || `${env.HOME}/${host.isMacOs() ? "Library/Preferences" : ".config"}`;
  const home = env.HELM_CONFIG_HOME || `${settings}/helm`;
  const file = env.HELM_REPOSITORY_CONFIG || `${home}/repositories.yaml`;
  let text: string;
  try {
    text = decodeOutput(host.readFile(file));
  } catch {
    // Most repositories need no entry, and a sidecar may have no home.
    return undefined;
  }
  return listAt(parseYaml(text).value, ["repositories"])
    .find((entry) => textAt(entry, ["url"])?.replace(/\/+$/, "") === url) as Mapping | undefined;
}
