import { buildWithBun } from "./bun.ts";
import { buildWithDeno } from "./deno.ts";
import { type Architecture, ARCHITECTURES, distDir } from "./target.ts";

const BUILDERS = { bun: buildWithBun, deno: buildWithDeno };
export type Builder = keyof typeof BUILDERS;

/** Returns the binary's path. */
export async function build(builder: Builder, architecture: Architecture): Promise<string> {
  const output = `${distDir}/nyl-linux-${architecture}`;
  await Deno.mkdir(distDir, { recursive: true });
  // Built aside, so that a failure leaves the last binary whole, and a running one is not written to.
  const work = await Deno.makeTempDir({ dir: distDir, prefix: ".build-" });
  try {
    await BUILDERS[builder](architecture, `${work}/nyl`);
    await Deno.rename(`${work}/nyl`, output);
  } finally {
    await Deno.remove(work, { recursive: true });
  }
  console.error(`Built ${output}`);
  return output;
}

/** The whole of a script whose arguments are `[bun|deno] [amd64|arm64]`: does `work` for each architecture asked for. */
export async function forEachTarget(
  work: (builder: Builder, architecture: Architecture) => Promise<unknown>,
): Promise<void> {
  const named = Object.hasOwn(BUILDERS, Deno.args[0]);
  const [builder, only, extra] = named ? Deno.args : ["bun", ...Deno.args];
  const architectures = ARCHITECTURES.filter((it) => it === (only ?? it));
  if (architectures.length === 0 || extra !== undefined) {
    console.error(`Expected at most one architecture, ${ARCHITECTURES.join(" or ")}.`);
    Deno.exit(2);
  }
  try {
    for (const architecture of architectures) await work(builder as Builder, architecture);
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    Deno.exit(1);
  }
}
