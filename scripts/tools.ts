// Installs the real programs that the tests and benchmarks run, as pinned conda-forge builds.

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

const toolsDir = join(dirname(import.meta.dirname!), ".tools");

/** Holds a link to each program and nothing else, so that putting it first on PATH shadows no other program. */
export const toolsBin: string = join(toolsDir, "bin");

interface Pin {
  /** Two versions of one package cannot share a conda prefix. */
  prefix: "main" | "others";
  spec: string;
  /** The program's name in the package, where it differs from ours. */
  program?: string;
  /** Only the end-to-end tests and the benchmarks run it, and those need Linux. */
  linuxOnly?: true;
}

const PINS: Record<string, Pin> = {
  "actionlint": { prefix: "main", spec: "actionlint=1.7.12" },
  "age": { prefix: "main", spec: "age=1.3.1" },
  "age-keygen": { prefix: "main", spec: "age=1.3.1" },
  "argocd": { prefix: "main", spec: "argocd-cli=3.4.3" },
  "argocd3.3": { prefix: "others", spec: "argocd-cli=3.3.6", program: "argocd" },
  "envsubst": { prefix: "main", spec: "gettext-tools=0.25.1", linuxOnly: true },
  "etcd": { prefix: "main", spec: "etcd=3.4.16", linuxOnly: true },
  "hyperfine": { prefix: "main", spec: "hyperfine=1.20.0", linuxOnly: true },
  "helm": { prefix: "main", spec: "kubernetes-helm=3.19.0" },
  "helm4": { prefix: "others", spec: "kubernetes-helm=4.2.0", program: "helm" },
  "helmfile": { prefix: "others", spec: "helmfile=1.5.2", linuxOnly: true },
  "kube-apiserver": { prefix: "main", spec: "kubernetes-server=1.34.3", linuxOnly: true },
  "kube-controller-manager": { prefix: "main", spec: "kubernetes-server=1.34.3", linuxOnly: true },
  "kubectl": { prefix: "main", spec: "kubernetes-client=1.34.3" },
  "kustomize": { prefix: "main", spec: "kustomize=5.8.1" },
  "redis-cli": { prefix: "main", spec: "redis-server=8.8.0", linuxOnly: true },
  "redis-server": { prefix: "main", spec: "redis-server=8.8.0", linuxOnly: true },
  "sops": { prefix: "main", spec: "go-sops=3.13.1" },
};

const pins = Object.fromEntries(Object.entries(PINS).filter(([, pin]) => !pin.linuxOnly || Deno.build.os === "linux"));

/** Makes `.tools/bin` match the pins. Returns at once when it already does. */
export async function installTools(): Promise<void> {
  await Deno.mkdir(toolsDir, { recursive: true });
  using lock = await Deno.open(join(toolsDir, "lock"), { create: true, write: true });
  await lock.lock(true);

  const stamp = join(toolsDir, "installed.json");
  // A conda prefix holds absolute paths, so a moved checkout needs a new one.
  const wanted = JSON.stringify({ toolsDir, pins });
  if (existsSync(stamp) && await Deno.readTextFile(stamp) === wanted) return;

  for (const path of [stamp, toolsBin]) if (existsSync(path)) await Deno.remove(path, { recursive: true });
  for (const [prefix, group] of Map.groupBy(Object.values(pins), (pin) => pin.prefix)) {
    await createPrefix(join(toolsDir, prefix), group.map((pin) => pin.spec));
  }
  await Deno.mkdir(toolsBin);
  for (const [name, { prefix, spec, program = name }] of Object.entries(pins)) {
    await Deno.symlink(join("..", prefix, "bin", program), join(toolsBin, name));
    if (!existsSync(join(toolsBin, name))) throw new Error(`Cannot install ${name}: ${spec} has no bin/${program}`);
  }
  await Deno.writeTextFile(stamp, wanted);
}

async function createPrefix(prefix: string, specs: string[]): Promise<void> {
  const packages = [...new Set(specs)];
  console.error(`Installing ${packages.join(" ")}`);
  const args = ["create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge", "-p", prefix, ...packages];
  try {
    const { success } = await new Deno.Command("micromamba", { args }).spawn().status;
    if (!success) throw new Error(`Cannot install the test tools: "micromamba ${args.join(" ")}" failed`);
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new Error('Cannot install the test tools: "micromamba" is not on PATH. Install it, then run this again.');
  }
}

if (import.meta.main) {
  await installTools().catch((error: Error) => {
    console.error(error.message);
    Deno.exit(1);
  });
}
