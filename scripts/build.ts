// Builds what the image needs: dist/nyl-linux-amd64, dist/nyl-linux-arm64 and the licences of what is in them.
// Arguments choose other binaries, and NYL_DIST names another folder to write to.
//
//   deno task build [linux|darwin] [amd64|arm64]
//   deno task build:bun [linux|darwin] [amd64|arm64]

import { build, forEachTarget } from "./build/build.ts";
import { writeLicences } from "./build/licences.ts";
import { distDir } from "./build/target.ts";

await forEachTarget(["linux"], async (builder, target) => {
  await build(builder, target);
  await writeLicences(builder, distDir);
});
