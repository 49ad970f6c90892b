import { MiB } from "../base/limits.ts";
import { outputOf, refuseMissingProgram, type Run, runProgram } from "../base/program.ts";
import { host, type ProgramResult } from "../host/mod.ts";
import { type Access, isInSidecar } from "../repository/access.ts";
import { withoutArgoCdCredentials } from "../repository/git/run.ts";
import { nameOf } from "../repository/paths.ts";
import { oncePerRun } from "../repository/transfer.ts";

/** Settings that would point helm at a cluster or make it print more. */
const UNWANTED = /^(HELM_(KUBE.*|NAMESPACE|DEBUG|DRIVER.*)|KUBERNETES_.*|ARGOCD_ENV_.*)$/;

/**
 * helm ends before most of its garbage needs collecting, and takes a quarter less processor time if Go collects less often.
 * A sidecar has a memory limit that many renders share, so there it is done only for a small job, which takes a few more MB.
 */
const LAZY_COLLECTOR = { GOGC: "800", GOMEMLIMIT: "512MiB" };
const LAZY_COLLECTOR_IN_SIDECAR = { GOGC: "400", GOMEMLIMIT: "256MiB" };
const SMALL_JOB_BYTES = MiB / 8;

/**
 * The environment in which helm writes only to the private folder `cwd`, and has neither a cluster nor plugins.
 * `inputBytes` is the size of the chart and its values, if that is known.
 */
export function helmEnvironment({ env }: Access, cwd: string, inputBytes: number = Infinity): Record<string, string> {
  const inherited = Object.entries(withoutArgoCdCredentials(env)).filter(([name]) => !UNWANTED.test(name));
  return {
    ...isInSidecar(env) ? inputBytes <= SMALL_JOB_BYTES && LAZY_COLLECTOR_IN_SIDECAR : LAZY_COLLECTOR,
    ...Object.fromEntries(inherited),
    KUBECONFIG: `${cwd}/no-cluster`,
    HELM_PLUGINS: `${cwd}/no-plugins`,
    HELM_CACHE_HOME: `${cwd}/cache`,
    HELM_CONTENT_CACHE: `${cwd}/cache/content`,
    HELM_REPOSITORY_CACHE: `${cwd}/cache/repository`,
    HELM_REPOSITORY_CONFIG: `${cwd}/repositories.yaml`,
    TMPDIR: cwd,
  };
}

export function runHelm(
  access: Access,
  { inputBytes, ...run }: Omit<Run, "program" | "env"> & { cwd: string; inputBytes?: number },
): Promise<ProgramResult> {
  return runProgram({ ...run, program: access.helm ?? "helm", env: helmEnvironment(access, run.cwd, inputBytes) });
}

const RELEASES = { helm: "Helm 3 or 4", kustomize: "Kustomize 5" };

/** Text that changes when a program does. Asking the program would take longer than all the rest of a cached render. */
export function programIdentity(name: keyof typeof RELEASES, access: Access): Promise<string> {
  const chosen = name === "helm" ? access.helm : undefined;
  const program = chosen ?? name;
  return oncePerRun(access, `${program} identity`, async () => {
    const folders = (access.env.PATH ?? "").split(":").filter((dir) => dir.startsWith("/"));
    const candidates = chosen ? [chosen] : folders.map((dir) => `${dir}/${name}`);
    const found = candidates.values().map(identify).find((it) => it !== undefined);
    if (!found) refuseMissingProgram(program, RELEASES[name]);
    // A script, or a version manager behind a link, stays the same while the program that it starts changes.
    const isShim = found.size < 10 * MiB || !nameOf(found.path).startsWith(name);
    if (!isShim) return JSON.stringify([found, false]);
    const cwd = access.cache.workDir();
    const result = await runProgram({ program, args: ["version"], cwd, env: helmEnvironment(access, cwd) });
    return JSON.stringify([found, outputOf(result, `run ${program}`)]);
  });
}

function identify(link: string): { path: string; size: number; modifiedMs: number } | undefined {
  try {
    const path = host.realPath(link);
    const { kind, size, modifiedMs } = host.lstat(path)!;
    return kind === "file" ? { path, size, modifiedMs: Math.floor(modifiedMs) } : undefined;
  } catch {
    // As in a shell, an entry of PATH that leads nowhere is passed over.
    return undefined;
  }
}
