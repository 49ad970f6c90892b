// Builds dist/nyl-linux-amd64 and dist/nyl-linux-arm64, or one of them.
// Usage: build.ts deno|bun [amd64|arm64]. NYL_DIST names another folder to write to.
import { buildWithBun } from "./build/bun.ts";
import { buildWithDeno } from "./build/deno.ts";
import { type Architecture, ARCHITECTURES, distDir } from "./build/target.ts";

const [builder, only] = Deno.args;
const build = builder === "deno" ? buildWithDeno : builder === "bun" ? buildWithBun : undefined;
if (!build || Deno.args.length > 2 || (only !== undefined && !ARCHITECTURES.includes(only as Architecture))) {
  console.error(`Usage: deno task build|build:bun [${ARCHITECTURES.join("|")}]`);
  Deno.exit(2);
}

try {
  await Deno.mkdir(distDir, { recursive: true });
  for (const architecture of ARCHITECTURES.filter((it) => it === (only ?? it))) {
    const output = `${distDir}/nyl-linux-${architecture}`;
    // Built aside, so that a failure leaves the last binary whole, and a running one is not written to.
    const work = await Deno.makeTempDir({ dir: distDir, prefix: ".build-" });
    try {
      await build(architecture, `${work}/nyl`);
      await Deno.rename(`${work}/nyl`, output);
    } finally {
      await Deno.remove(work, { recursive: true });
    }
    console.error(`Built ${output}`);
  }
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  Deno.exit(1);
}
