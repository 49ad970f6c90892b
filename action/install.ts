import { hash } from "node:crypto";
import config from "../deno.json" with { type: "json" };
import { thisTarget } from "../scripts/build/target.ts";
import { run, variable } from "./runner.ts";

interface Release {
  assets: { id: number; name: string }[];
}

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
  const repository = variable("INPUT_ACTION_REPOSITORY");
  const tag = `v${config.version}`;
  if (!variable("INPUT_DOWNLOAD_TOKEN")) {
    return (await get(`${variable("GITHUB_SERVER_URL")}/${repository}/releases/download/${tag}/${file}`)).bytes();
  }

  // Only the API serves the files of a private repository's release.
  const releases = `${variable("GITHUB_API_URL")}/repos/${repository}/releases`;
  const authorization = `Bearer ${variable("INPUT_DOWNLOAD_TOKEN")}`;
  const release: Release = await (await get(`${releases}/tags/${tag}`, { authorization })).json();
  const asset = release.assets.find(({ name }) => name === file);
  if (!asset) throw new Error(`The release ${tag} of ${repository} has no file ${file}.`);
  return (await get(`${releases}/assets/${asset.id}`, { authorization, accept: "application/octet-stream" })).bytes();
}

async function get(url: string, headers: Record<string, string> = {}): Promise<Response> {
  const response = await fetch(url, { headers });
  if (response.ok) return response;
  throw new Error(
    `${url} answers ${response.status}. If that repository is private, give a token that can read it as the input ` +
      '"download-token". Or install nyl in an earlier step, and name it in the input "nyl".',
  );
}
