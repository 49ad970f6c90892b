// Builds each target, packs it with the licences, and writes dist/SHA256SUMS for all the archives there.
//
//   deno task dist [bun|deno] [linux|darwin] [amd64|arm64]

import config from "../deno.json" with { type: "json" };
import { host } from "../lib/host/mod.ts";
import { build, forEachTarget } from "./build/build.ts";
import { writeLicences } from "./build/licences.ts";
import { distDir, runOrThrow, SYSTEMS } from "./build/target.ts";

await forEachTarget(SYSTEMS, async (builder, target) => {
  const name = `nyl-${config.version}-${target}${builder === "deno" ? "-deno" : ""}`;
  const binary = await build(builder, target);
  const work = await Deno.makeTempDir();
  try {
    await Deno.mkdir(`${work}/${name}`);
    await Deno.copyFile(binary, `${work}/${name}/nyl`);
    await writeLicences(builder, `${work}/${name}`);
    const files = ["LICENSE", "THIRD_PARTY_LICENSES", "nyl"].map((file) => `${name}/${file}`);
    const anonymous = ["--owner=0", "--group=0", "--numeric-owner"];
    await runOrThrow("tar", ["-czf", `${distDir}/${name}.tar.gz`, ...anonymous, "-C", work, ...files]);
  } finally {
    await Deno.remove(work, { recursive: true });
  }
  console.error(`Packed ${distDir}/${name}.tar.gz`);
});

const archives = [...Deno.readDirSync(distDir)].map(({ name }) => name).filter((name) => name.endsWith(".tar.gz"))
  .sort();
const sums = archives.map((name) => `${host.sha256(Deno.readFileSync(`${distDir}/${name}`))}  ${name}\n`);
await Deno.writeTextFile(`${distDir}/SHA256SUMS`, sums.join(""));
