import { hash } from "node:crypto";
import config from "../deno.json" with { type: "json" };
import { thisTarget } from "../scripts/build/target.ts";
import { run, variable } from "./runner.ts";

/** Downloads the release that has this action's version, and returns the path of its binary. */
export async function installNyl(): Promise<string> {
  const name = `nyl-${config.version}-${thisTarget}`;
  const [archive, sums] = await Promise.all([download(`${name}.tar.gz`), download("SHA256SUMS")]);
  if (!new TextDecoder().decode(sums).split("\n").includes(`${hash("sha256", archive)}  ${name}.tar.gz`)) {
    throw new Error(`${name}.tar.gz does not have the digest that SHA256SUMS gives.`);
  }
  const dir = await Deno.makeTempDir({ dir: variable("RUNNER_TEMP") });
  await Deno.writeFile(`${dir}/nyl.tar.gz`, archive);
  const { status, stderr } = await run("tar", ["-xzf", `${dir}/nyl.tar.gz`, "-C", dir]);
  if (status !== 0) throw new Error(`Cannot unpack ${name}.tar.gz: ${stderr}`);
  return `${dir}/${name}/nyl`;
}

async function download(file: string): Promise<Uint8Array> {
  const repository = `${variable("GITHUB_SERVER_URL")}/${variable("INPUT_ACTION_REPOSITORY")}`;
  const url = `${repository}/releases/download/v${config.version}/${file}`;
  const response = await fetch(url);
  if (response.ok) return await response.bytes();
  throw new Error(`${url} answers ${response.status}. Install nyl in an earlier step, and name it in the input "nyl".`);
}
