// Builds each architecture, packs it with the licences, and writes dist/SHA256SUMS for all the archives there.
//
//   deno task dist [bun|deno] [amd64|arm64]

import config from "../deno.json" with { type: "json" };
import { host } from "../lib/host/mod.ts";
import { build, forEachTarget } from "./build/build.ts";
import { thirdPartyLicences } from "./build/licences.ts";
import { distDir, projectRoot, runOrThrow } from "./build/target.ts";

await forEachTarget(async (builder, architecture) => {
  const name = `nyl-${config.version}-linux-${architecture}${builder === "deno" ? "-deno" : ""}`;
  const binary = await build(builder, architecture);
  const work = await Deno.makeTempDir();
  try {
    await Deno.mkdir(`${work}/${name}`);
    await Deno.copyFile(binary, `${work}/${name}/nyl`);
    await Deno.copyFile(`${projectRoot}/LICENSE`, `${work}/${name}/LICENSE`);
    await Deno.writeTextFile(`${work}/${name}/THIRD_PARTY_LICENSES`, await thirdPartyLicences(builder));
    const anonymous = ["--sort=name", "--owner=0", "--group=0", "--numeric-owner"];
    await runOrThrow("tar", ["-czf", `${distDir}/${name}.tar.gz`, ...anonymous, "-C", work, name]);
  } finally {
    await Deno.remove(work, { recursive: true });
  }
  console.error(`Packed ${distDir}/${name}.tar.gz`);
});

const archives = [...Deno.readDirSync(distDir)].map(({ name }) => name).filter((name) => name.endsWith(".tar.gz"))
  .sort();
const sums = archives.map((name) => `${host.sha256(Deno.readFileSync(`${distDir}/${name}`))}  ${name}\n`);
await Deno.writeTextFile(`${distDir}/SHA256SUMS`, sums.join(""));
