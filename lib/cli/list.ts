import { compareText } from "../base/data.ts";
import { failIfAny, mapAllAsync } from "../base/fault.ts";
import { printable } from "../base/text.ts";
import { faultsOfFleet, type Fleet } from "../fleet/fleet.ts";
import { describeUnexplored } from "../fleet/not_previewed.ts";
import type { Preview } from "../fleet/preview.ts";
import { OUTCOME_ONLY } from "../fleet/render.ts";
import type { RootConfig } from "../fleet/root_config.ts";
import { describeUnrendered } from "../fleet/roots/roots.ts";
import { walkFleet } from "../fleet/walk.ts";
import { renderWholeFleet } from "../fleet/whole_fleet.ts";
import { formatListed, type Listed, listed } from "../inspect/list.ts";
import { emitJson, emitList } from "../manifest/emit.ts";
import type { Call, Command } from "./command.ts";
import { FLEET_FLAGS, type FleetCall, renderedRoots, runOnFleets } from "./fleet_flags.ts";
import { print, printFaults } from "./output.ts";

export const command: Command = {
  summary: "List every Application, with its kind of source and whether nyl can preview it",
  operands: "[ROOT]",
  description: "Exits with 1, after the list, if an Application that may hold others is broken.",
  flags: {
    images: { help: "List every image of the fleet instead, in each profile" },
    output: { short: "o", choices: ["text", "json"], help: "The format; json is the Applications as one v1 List" },
    ...FLEET_FLAGS,
  },
  examples: [
    "nyl list",
    "nyl list charts/app-of-apps --values charts/app-of-apps/production.yaml -o json",
    "nyl list apps/ --images",
  ],
  run(call) {
    if (call.has("images")) return runOnFleets(call, {}, (fleets) => listImages(call, fleets));
    const isJson = call.text("output") === "json";
    return runOnFleets(call, {}, async (fleets) => {
      const { preview } = fleets;
      const listings: Listing[] = [];
      for (const config of await renderedRoots(fleets)) listings.push(await listRoot(preview, config, !isJson));
      preview.selection.requireMatches();
      listings.flatMap(({ fleet }) => describeUnexplored(fleet)).forEach(call.log.info);
      call.log.progress("");
      if (isJson) print(emitList(listings.flatMap(({ lines }) => lines.map((it) => it.resource))));
      else print(call.log.redact(listings.map(formatListing).join("\n")));

      const faults = listings.flatMap(({ fleet }) => faultsOfFleet(fleet, preview.selection));
      if (faults.length > 0) printFaults(faults, call.log);
      return Number(faults.length > 0);
    });
  },
};

interface Listing {
  config: RootConfig;
  fleet: Fleet;
  lines: Listed[];
}

/** Only rendering tells whether a remote chart can be had. JSON does not say that, and so needs no rendering. */
async function listRoot(preview: Preview, config: RootConfig, renders: boolean): Promise<Listing> {
  const { fleet, rendered } = renders
    ? await renderWholeFleet(preview, config, OUTCOME_ONLY, () => {})
    : { fleet: await walkFleet(preview, config), rendered: [] };
  if (fleet.members.length === 1 && config.name === undefined) failIfAny(fleet.faults);
  const [root] = fleet.members;
  const reason = fleet.results.get(root.key)?.notPreviewed;
  if (reason) preview.session.log.info(`nyl: ${config.target.path} is not previewed: ${reason}`);
  const results = new Map([...fleet.results, ...rendered.map((it) => [it.member.key, it] as const)]);
  const lines = fleet.members.flatMap((member) => listed(member, results.get(member.key)));
  return { config, fleet, lines: lines.filter((line) => preview.selection.has(line)) };
}

function formatListing({ config: { name }, lines }: Listing): string {
  return (name === undefined ? "" : `# ${printable(name)}\n`) + formatListed(lines);
}

/** A mirror that is filled from a list with a gap would lack an image, so a gap is a failure. */
async function listImages(call: Call, { preview, roots }: FleetCall): Promise<number> {
  const { configs, unrendered } = await roots();
  const { imagesOfRoot } = await import("../inspect/images.ts");
  const found = await mapAllAsync(configs, (root) => imagesOfRoot(preview, root));
  preview.selection.requireMatches();
  call.log.progress("");
  const images = [...new Set(found.flatMap((it) => it.images))].sort(compareText);
  print(call.text("output") === "json" ? `${emitJson(images, 2)}\n` : images.map((image) => `${image}\n`));

  const gaps = [...found.flatMap((it) => it.gaps), ...unrendered.map(describeUnrendered)].map((gap) => ({
    message: `images are missing: ${gap}`,
  }));
  if (gaps.length > 0) printFaults(gaps, call.log);
  return Number(gaps.length > 0);
}
