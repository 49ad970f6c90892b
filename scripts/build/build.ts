import { buildWithBun } from "./bun.ts";
import { buildWithDeno } from "./deno.ts";
import { ARCHITECTURES, distDir, type System, SYSTEMS, type Target } from "./target.ts";

const BUILDERS = { bun: buildWithBun, deno: buildWithDeno };
export type Builder = keyof typeof BUILDERS;

/** Returns the binary's path. */
export async function build(builder: Builder, target: Target): Promise<string> {
  const output = `${distDir}/nyl-${target}`;
  await Deno.mkdir(distDir, { recursive: true });
  // Built aside, so that a failure leaves the last binary whole, and a running one is not written to.
  const work = await Deno.makeTempDir({ dir: distDir, prefix: ".build-" });
  try {
    await BUILDERS[builder](target, `${work}/nyl`);
    await Deno.rename(`${work}/nyl`, output);
  } finally {
    await Deno.remove(work, { recursive: true });
  }
  console.error(`Built ${output}`);
  return output;
}

/**
 * Does `work` for each target that the script's arguments, `[bun|deno] [linux|darwin] [amd64|arm64]`, ask for. What
 * they leave open is Bun, the `usualSystems`, and both architectures.
 */
export async function forEachTarget(
  usualSystems: readonly System[],
  work: (builder: Builder, target: Target) => Promise<unknown>,
): Promise<void> {
  const builders = Object.keys(BUILDERS) as Builder[];
  const unknown = Deno.args.find((word) => ![...builders, ...SYSTEMS, ...ARCHITECTURES].some((it) => it === word));
  if (unknown !== undefined) {
    console.error(`Cannot build for "${unknown}". Name ${SYSTEMS.join(" or ")}, and ${ARCHITECTURES.join(" or ")}.`);
    Deno.exit(2);
  }
  const [builder] = chosen(builders, ["bun"]);
  try {
    for (const system of chosen(SYSTEMS, usualSystems)) {
      for (const architecture of chosen(ARCHITECTURES, ARCHITECTURES)) await work(builder, `${system}-${architecture}`);
    }
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    Deno.exit(1);
  }
}

function chosen<T extends string>(choices: readonly T[], usual: readonly T[]): readonly T[] {
  const named = choices.filter((it) => Deno.args.includes(it));
  return named.length > 0 ? named : usual;
}
