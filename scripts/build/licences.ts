import argoCd from "../../lib/schema/argocd.json" with { type: "json" };
import table from "../../lib/schema/kubernetes.json" with { type: "json" };
import type { Builder } from "./build.ts";
import { BUN_VERSION } from "./bun.ts";
import { projectRoot, runOrThrow } from "./target.ts";

const RUNTIMES: Record<Builder, string> = {
  bun: `Bun ${BUN_VERSION} (MIT)

Bun links JavaScriptCore (LGPL-2.0) and other libraries. Their licences, and how to link Bun against another
JavaScriptCore, are at https://github.com/oven-sh/bun/blob/bun-v${BUN_VERSION}/LICENSE.md`,
  deno: `Deno ${Deno.version.deno} (MIT)

Deno links V8 (BSD-3-Clause) and other libraries. Its licence is at
https://github.com/denoland/deno/blob/v${Deno.version.deno}/LICENSE.md`,
};

interface ModuleGraph {
  modules: { kind: string; npmPackage?: string }[];
  npmPackages: Record<string, { name: string; version: string; localPath: string; dependencies: string[] }>;
}

/** Writes the two files that go wherever a binary goes. */
export async function writeLicences(builder: Builder, dir: string): Promise<void> {
  await Deno.copyFile(`${projectRoot}/LICENSE`, `${dir}/LICENSE`);
  await Deno.writeTextFile(`${dir}/THIRD_PARTY_LICENSES`, await thirdPartyLicences(builder));
}

/** The runtime, Kubernetes' schemas, and every package that the program imports. */
async function thirdPartyLicences(builder: Builder): Promise<string> {
  const [json] = await runOrThrow(Deno.execPath(), ["info", "--json", "main.ts"]);
  const { modules, npmPackages }: ModuleGraph = JSON.parse(json);
  const ids = new Set(modules.flatMap(({ npmPackage }) => npmPackage ?? []).filter((id) => !id.startsWith("@types/")));
  for (const id of ids) npmPackages[id].dependencies.forEach((dependency) => ids.add(dependency));
  const packages = [...ids].sort().map((id) => licenceOf(npmPackages[id]));
  const schemas = `${table.credit}\n${argoCd.credit}\n\n${
    Deno.readTextFileSync(`${import.meta.dirname}/Apache-2.0.txt`).trim()
  }`;
  return `${[RUNTIMES[builder], schemas, ...packages].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}

function licenceOf({ name, version, localPath: dir }: ModuleGraph["npmPackages"][string]): string {
  const { license, author } = JSON.parse(Deno.readTextFileSync(`${dir}/package.json`));
  const file = [...Deno.readDirSync(dir)].find((entry) => /^licen[cs]e/i.test(entry.name));
  // A package that ships no text gets the standard one kept here, and fails the release if there is none.
  const text = Deno.readTextFileSync(file ? `${dir}/${file.name}` : `${import.meta.dirname}/${license}.txt`);
  return `${name} ${version} (${license})${file ? "" : `, by ${author}`}\n\n${text.trim()}`;
}
