import { existsSync } from "node:fs";
import { basename } from "node:path";
import { bunFor } from "./build/bun.ts";
import { projectRoot, runOrThrow, thisTarget } from "./build/target.ts";

/** The commit of release 0.2.0, from which the upgrade steps in CHANGELOG.md start. */
const COMMIT = "fd748cb";

/** The last release's binary for this machine, built once from this repository's history. */
export async function previousRelease(): Promise<string> {
  const binary = `${projectRoot}/.tools/nyl-${COMMIT}-${thisTarget}`;
  if (existsSync(binary)) return binary;
  const [bunFolder] = (await bunFor()).split("/node_modules/");
  const work = await Deno.makeTempDir({ prefix: "nyl-previous-" });
  try {
    await runOrThrow("git", ["archive", `--output=${work}/source.tar`, COMMIT]);
    await runOrThrow("tar", ["-xf", `${work}/source.tar`, "-C", work]);
    await Deno.mkdir(`${work}/.tools`);
    await Deno.symlink(bunFolder, `${work}/.tools/${basename(bunFolder)}`);
    await runOrThrow(Deno.execPath(), [
      "task",
      `--cwd=${work}`,
      `--config=${work}/deno.json`,
      "build:bun",
      ...thisTarget.split("-"),
    ]);
    await Deno.copyFile(`${work}/dist/nyl-${thisTarget}`, `${binary}.new`);
    await Deno.rename(`${binary}.new`, binary);
    return binary;
  } finally {
    await Deno.remove(work, { recursive: true });
  }
}
