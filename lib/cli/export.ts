import { relative, resolve } from "node:path";
import { heedSignals } from "../base/cleanup.ts";
import { plural } from "../base/text.ts";
import { ExportDraft } from "../export/draft.ts";
import { exportFleet } from "../export/export.ts";
import type { Published } from "../export/published.ts";
import { host } from "../host/mod.ts";
import { parseGitUrl } from "../repository/git/url.ts";
import { tryResolve } from "../repository/paths.ts";
import { type Call, type Command, UsageError } from "./command.ts";
import { FLEET_FLAGS, renderedRoots, runOnFleets, WATCH_FLAG } from "./fleet_flags.ts";

export const command: Command = {
  summary: "Write every Application's manifests to a folder of its own",
  operands: "[ROOT]",
  description: "The last export is replaced once everything has rendered. Only files that an export wrote are removed.",
  flags: {
    "out": { value: "DIR", help: "The folder to write to (required)" },
    "repo-url": { value: "URL", help: "Point the Applications at the exported folders in this repository" },
    "revision": { value: "REV", help: "With --repo-url: the revision that will hold the export (default HEAD)" },
    "path": {
      value: "PATH",
      help: "With --repo-url: where DIR is in that repository (default: where it is in this one)",
    },
    "include-secrets": { help: "Decrypt SOPS secrets and write them in clear" },
    ...WATCH_FLAG,
    ...FLEET_FLAGS,
  },
  examples: [
    "nyl export bootstrap/apps.yaml --out /tmp/fleet",
    "nyl export bootstrap/apps.yaml --out rendered --repo-url https://git.example.com/platform/fleet.git",
  ],
  run(call) {
    const written = call.text("out");
    if (written === undefined) throw new UsageError("--out is missing");
    const includeSecrets = call.has("include-secrets");
    const out = resolve(host.cwd(), written);

    return runOnFleets(
      call,
      { modes: { placeholders: !includeSecrets, exports: true }, rendersAll: true, output: out },
      async (fleets) => {
        const { preview } = fleets;
        const published = publishedAt(call, relative(preview.tree.store.root, out));
        const draft = new ExportDraft(out);
        try {
          for (const config of await renderedRoots(fleets)) {
            await exportFleet(preview, config, draft, { published, includeSecrets });
          }
          preview.selection.requireMatches();
          await heedSignals(true);
          const { files, written: count, removed } = await draft.publish(call.has("app"));
          call.log.info(`Exported ${plural(files, "file")} to ${written}: ${count} written, ${removed} removed.`);
        } finally {
          draft.discard();
        }
      },
    );
  },
};

function publishedAt(call: Call, outInRepository: string): Published | undefined {
  const repoUrl = call.text("repo-url");
  if (repoUrl === undefined) {
    if (call.has("revision") || call.has("path")) throw new UsageError("--revision and --path need --repo-url");
    return undefined;
  }
  if (call.has("app")) throw new UsageError("--repo-url needs every Application, so it does not go with --app");
  if (parseGitUrl(repoUrl)?.hasPassword !== false) throw new UsageError("--repo-url takes a Git URL with no password");
  const path = tryResolve(".", call.text("path") ?? outInRepository);
  if (path === undefined && call.has("path")) throw new UsageError("--path leads outside the repository");
  return { repoUrl, revision: call.text("revision") ?? "HEAD", path: path ?? "." };
}
