import { createHash } from "node:crypto";
import { join } from "node:path";
import yaml from "js-yaml";
import { runTool } from "../tools.ts";

export interface ChartPackage {
  /** The content of Chart.yaml. */
  metadata: { name: string; version: string };
  archive: Uint8Array<ArrayBuffer>;
}

/** Packages a chart folder with Helm, optionally as another version than its Chart.yaml gives. */
export async function packageChart(folder: string, version?: string): Promise<ChartPackage> {
  const dir = await Deno.makeTempDir({ prefix: "nyl-chart-" });
  try {
    await runTool("helm", ["package", folder, "--destination", dir, ...(version ? ["--version", version] : [])]);
    const file = join(dir, [...Deno.readDirSync(dir)][0].name);
    const metadata = yaml.load(await runTool("helm", ["show", "chart", file])) as ChartPackage["metadata"];
    return { metadata, archive: await Deno.readFile(file) };
  } finally {
    await Deno.remove(dir, { recursive: true });
  }
}

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}
