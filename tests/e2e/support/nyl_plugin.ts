import { delimiter, join, resolve } from "node:path";
import { toolPath } from "../../support/tools.ts";
import type { Plugin } from "./argocd.ts";
import type { Cluster } from "./cluster.ts";

/** The binary that NYL_BIN names, installed as in the image: `nyl` on PATH, and the plugin.yaml that it prints. */
export async function nylPlugin(cluster: Cluster): Promise<Plugin> {
  const binary = Deno.env.get("NYL_BIN");
  if (!binary) throw new Error("NYL_BIN is not set. Run this through `deno task test:e2e`.");
  const bin = await Deno.makeTempDir({ dir: cluster.processes.dir, prefix: "bin-" });
  await Deno.symlink(resolve(binary), join(bin, "nyl"));
  const { success, stdout } = await new Deno.Command(binary, { args: ["cmp", "config"], stderr: "inherit" }).output();
  if (!success) throw new Error('"nyl cmp config" failed');
  return { config: new TextDecoder().decode(stdout), path: [bin, toolPath].join(delimiter) };
}
