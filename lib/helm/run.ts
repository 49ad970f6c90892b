import { fail } from "../base/fault.ts";
import { MiB } from "../base/limits.ts";
import { outputOf, type Run, runProgram } from "../base/program.ts";
import { type CommandResult, host } from "../host/mod.ts";
import type { Access } from "../source/access.ts";
import { withoutArgoCdCredentials } from "../source/git/run.ts";
import { oncePerRun } from "../source/transfer.ts";

/** Settings that would point helm at a cluster or make it print more. */
const UNWANTED = /^(HELM_(KUBE.*|NAMESPACE|DEBUG|DRIVER.*)|KUBERNETES_.*|ARGOCD_ENV_.*)$/;

/** Runs helm with the private folder `cwd` as the only place that it writes to, and without a cluster or plugins. */
export function runHelm({ env }: Access, run: Omit<Run, "program" | "env"> & { cwd: string }): Promise<CommandResult> {
  const inherited = Object.entries(withoutArgoCdCredentials(env)).filter(([name]) => !UNWANTED.test(name));
  const { cwd } = run;
  return runProgram({
    ...run,
    program: "helm",
    env: {
      ...Object.fromEntries(inherited),
      KUBECONFIG: `${cwd}/no-cluster`,
      HELM_PLUGINS: `${cwd}/no-plugins`,
      HELM_CACHE_HOME: `${cwd}/cache`,
      HELM_CONTENT_CACHE: `${cwd}/cache/content`,
      HELM_REPOSITORY_CACHE: `${cwd}/cache/repository`,
      HELM_REPOSITORY_CONFIG: `${cwd}/repositories.yaml`,
      TMPDIR: cwd,
    },
  });
}

/** Text that changes when helm does. Asking helm would take longer than all the rest of a cached render. */
export function helmIdentity(access: Access): Promise<string> {
  return oncePerRun(access, "helm identity", async () => {
    const found = (access.env.PATH ?? "").split(":").filter((dir) => dir.startsWith("/")).values()
      .map((dir) => identify(`${dir}/helm`)).find((it) => it !== undefined);
    if (!found) fail('the program "helm" is needed but is not on PATH', { hint: "Install Helm 3 or 4." });
    // A script, or a version manager behind a link, stays the same while the helm that it starts changes.
    const isShim = found.size < 10 * MiB || !/\/helm[^/]*$/.test(found.path);
    const version = async (): Promise<string> =>
      outputOf(await runHelm(access, { args: ["version"], cwd: access.cache.workDir() }), "run helm");
    return JSON.stringify([found, isShim && await version()]);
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
