// Builds dist/nyl-linux-amd64 and dist/nyl-linux-arm64, or one of them. NYL_DIST names another folder to write to.
//
//   deno task build [amd64|arm64]
//   deno task build:bun [amd64|arm64]

import { build, forEachTarget } from "./build/build.ts";

await forEachTarget(build);
