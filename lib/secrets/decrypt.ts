import { scratchDir } from "../base/cleanup.ts";
import { cached, type Mapping } from "../base/data.ts";
import { outputOf, runProgramSync } from "../base/program.ts";
import { host } from "../host/mod.ts";
import { parseDocument, splitDocuments } from "../manifest/document.ts";
import { withoutArgoCdCredentials } from "../repository/git/run.ts";
import type { SopsFile } from "./sops_file.ts";

/** Where sops looks for its key. */
export interface KeyAccess {
  env: Record<string, string>;
  cwd: string;
}

const decrypted = new Map<string, Mapping[]>();

/** A file's documents in clear. sops runs once for each file. */
export function decrypt({ file, text, documents }: SopsFile, access: KeyAccess): Mapping[] {
  return cached(decrypted, text, () => {
    // A copy, because the file may come from another revision, and so that sops reads no settings from the repository.
    const cwd = scratchDir();
    const name = /^\s*\{/.test(text) ? "secrets.json" : "secrets.yaml";
    host.writeFile(`${cwd}/${name}`, text);
    const env = { ...withoutArgoCdCredentials(access.env) };
    if (env.SOPS_AGE_KEY_FILE?.startsWith("/") === false) {
      env.SOPS_AGE_KEY_FILE = `${access.cwd}/${env.SOPS_AGE_KEY_FILE}`;
    }
    // As JSON, sops prints only the first document. As YAML, it misprints a list item that starts with a space.
    const args = ["--decrypt", ...documents.length === 1 ? ["--output-type", "json"] : [], name];
    const output = outputOf(
      runProgramSync({ program: "sops", args, env, cwd }),
      `decrypt ${file}`,
    );
    return splitDocuments({ file, text: output, secret: true }).map((it) => parseDocument(it).value as Mapping);
  });
}
