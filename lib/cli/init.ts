import { relative } from "node:path";
import { host } from "../host/mod.ts";
import { namespaceName } from "../manifest/names.ts";
import {
  GENERATOR_FILE,
  remoteUrl,
  ROOT_FILE,
  starterFiles,
  withoutCredentials,
  writeNewFiles,
} from "../project/init.ts";
import { findCheckoutRoot } from "../repository/git/checkout.ts";
import { type Command, UsageError } from "./command.ts";
import { print } from "./output.ts";
import * as v from "valibot";

export const command: Command = {
  summary: "Write a root Application, a generator, nyl.toml and a first release",
  operands: "",
  description: "The files go to the root of the Git checkout, or else to this folder. Nothing is overwritten.",
  flags: {
    "repo-url": { value: "URL", help: "The URL by which Argo CD reaches the repository; else that of origin" },
    "revision": { value: "REV", help: "The branch or tag to deploy (default HEAD)" },
    "argocd-namespace": { value: "NAME", help: "The namespace that Argo CD runs in (default argocd)" },
  },
  examples: ["nyl init", "nyl init --repo-url https://git.example.com/platform/fleet.git --revision main"],
  async run(call) {
    const namespace = call.text("argocd-namespace") ?? "argocd";
    if (!v.is(namespaceName, namespace)) throw new UsageError(`"${namespace}" is not a valid name for a namespace`);
    const cwd = host.cwd();
    const root = findCheckoutRoot(cwd) ?? cwd;
    const repoUrl = withoutCredentials(call.text("repo-url") ?? await remoteUrl(root, host.env()));
    const files = starterFiles({ repoUrl, revision: call.text("revision")?.trim() || "HEAD", namespace });
    writeNewFiles(root, files);

    const fromHere = (file: string): string => relative(cwd, `${root}/${file}`);
    print([
      ...Object.keys(files).map((file) => `Wrote ${fromHere(file)}\n`),
      "\nNext:\n",
      `  1. See the Applications: nyl render ${fromHere(GENERATOR_FILE)}\n`,
      "  2. Commit and push.\n",
      `  3. Register the repository in Argo CD, even if it is public: ${repoUrl}\n`,
      `  4. Apply the root: kubectl apply -f ${fromHere(ROOT_FILE)}\n`,
    ]);
  },
};
