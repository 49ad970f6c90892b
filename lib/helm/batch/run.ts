import { host } from "../../host/mod.ts";
import type { Access } from "../../repository/access.ts";
import { runTemplate } from "../run_template.ts";
import { type BatchChart, slotAt } from "./chart.ts";
import { outputsOf } from "./output.ts";
import { argumentsFor, type BatchRelease } from "./release.ts";

/** What helm prints for each of some releases, which have the same shared flags. Undefined if any of them fails. */
export async function runBatch(
  chart: BatchChart,
  releases: readonly BatchRelease[],
  access: Access,
): Promise<string[] | undefined> {
  const slots = releases.map((_, index) => slotAt(index));
  const given = releases.map((release, index) => argumentsFor(release, slots[index]));
  const identities = Object.fromEntries(releases.map(({ identity }, index) => [slots[index], identity]));
  const archive = await chart.archiveFor(releases.length);
  const cwd = access.cache.workDir();
  try {
    const path = `${cwd}/batch.tgz`;
    host.writeFile(path, archive);
    const printed = await runTemplate(
      {
        name: "batch",
        flags: [...releases[0].sharedFlags, ...given.flatMap(({ flags }) => flags)],
        files: given.flatMap(({ files }) => files),
        values: JSON.stringify({ releases: identities }),
      },
      { cwd, path, bytes: archive.length },
      access,
    );
    return "text" in printed ? outputsOf(printed.text, chart.name, slots) : undefined;
  } finally {
    host.remove(cwd);
  }
}
