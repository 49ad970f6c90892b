import { resolve } from "node:path";
import { fail, failIfAny } from "../base/fault.ts";
import { suggest } from "../base/nearest.ts";
import { decodeOutput, printable } from "../base/text.ts";
import { surveyOfHead } from "../change/account.ts";
import { withProfiles } from "../change/compare.ts";
import { eventsOf, faultsOfFleet, type Fleet } from "../fleet/fleet.ts";
import type { Preview } from "../fleet/preview.ts";
import type { RootConfig } from "../fleet/root_config.ts";
import { spellsApplications } from "../fleet/roots/scan.ts";
import { walkFleet } from "../fleet/walk.ts";
import { host } from "../host/mod.ts";
import { explainFleet, explainMember } from "../inspect/explain.ts";
import { explainInstallations } from "../inspect/explain_installation.ts";
import { drawFleet } from "../inspect/mermaid.ts";
import { explainPath } from "../inspect/readers.ts";
import { changedPaths } from "./changed_paths.ts";
import { type Call, type Command, UsageError } from "./command.ts";
import { FLEET_FLAGS, type FleetCall, runOnFleets } from "./fleet_flags.ts";
import { print } from "./output.ts";

export const command: Command = {
  summary: "Say how a fleet comes about, what one Application is made from, or who reads a file",
  operands: "[ROOT] [APPLICATION_OR_PATH]",
  flags: {
    output: { short: "o", choices: ["text", "mermaid"], help: "The format; mermaid draws the whole fleet" },
    ...FLEET_FLAGS,
  },
  examples: ["nyl explain", "nyl explain web", "nyl explain base/deployment.yaml", "nyl explain apps/ -o mermaid"],
  run(call) {
    const { root, subject } = splitOperands(call.operands);
    const draws = call.text("output") === "mermaid";
    if (draws && subject !== undefined) throw new UsageError("-o mermaid draws the whole fleet, not one Application");
    return runOnFleets(call, { root: { operand: root } }, async (fleets) => {
      const lines = subject === undefined ? await aboutFleets(call, fleets, draws) : await about(fleets, subject);
      fleets.preview.selection.requireMatches();
      call.log.progress("");
      print(call.log.redact(asText(lines)));
    });
  },
};

/** A single operand is ROOT if it is a folder, or a file that may hold Applications. */
function splitOperands([first, second]: readonly string[]): { root: string | undefined; subject: string | undefined } {
  if (first === undefined || second !== undefined || first === "-") return { root: first, subject: second };
  const onDisk = resolve(host.cwd(), first);
  const isFolder = host.lstat(`${onDisk}/.`) !== undefined;
  const mayBeRoot = isFolder || (host.lstat(onDisk) !== undefined && isRootFile(onDisk));
  return mayBeRoot ? { root: first, subject: undefined } : { root: undefined, subject: first };
}

function isRootFile(onDisk: string): boolean {
  return /\/(Chart\.yaml|kustomization\.ya?ml)$/.test(onDisk) ||
    spellsApplications(decodeOutput(host.readFile(onDisk)));
}

interface Walked {
  config: RootConfig;
  fleet: Fleet;
}

function walkAll(preview: Preview, configs: readonly RootConfig[]): Promise<Walked[]> {
  return Promise.all(configs.map(async (config) => ({ config, fleet: await walkFleet(preview, config) })));
}

async function aboutFleets(call: Call, { preview, roots }: FleetCall, draws: boolean): Promise<string[]> {
  const { selection, tree } = preview;
  const walked = await walkAll(preview, (await roots()).configs);
  const linesOf = ({ fleet }: Walked): string[] =>
    draws
      ? drawFleet(fleet, fleet.members.filter((it) => selection.has(it)), tree)
      : [...explainFleet(fleet), ...explainInstallations(fleet)];
  const lines = titled(walked.map((it) => ({ ...it, lines: linesOf(it) })), draws ? "%%" : "#");
  const faults = walked.flatMap(({ fleet }) => faultsOfFleet(fleet, selection));
  // What a generator skipped is worth seeing most of all when it then failed.
  if (faults.length > 0 && !draws && walked.some(({ fleet }) => eventsOf(fleet).length > 0)) {
    call.log.info(asText(lines));
  }
  failIfAny(faults);
  return lines;
}

/** `subject` is the name of an Application, or else a path. */
async function about({ preview, roots }: FleetCall, subject: string): Promise<string[]> {
  const { session, tree } = preview;
  const { configs, unrendered } = await roots();
  const walked = await walkAll(preview, configs);
  failIfAny(walked.flatMap(({ config, fleet }) => config.isArgument ? fleet.faults : []));
  const parts = await Promise.all(walked.map(async ({ config, fleet }) => {
    const named = fleet.members.filter(({ name }) => name === subject);
    return { config, lines: (await Promise.all(named.map((member) => explainMember(preview, fleet, member)))).flat() };
  }));
  if (parts.some(({ lines }) => lines.length > 0)) return titled(parts.filter(({ lines }) => lines.length > 0), "#");

  if (!host.lstat(resolve(session.cwd, subject))) {
    const names = walked.flatMap(({ fleet }) => fleet.members.map(({ name }) => name));
    fail(`there is no Application "${subject}", and no such file`, { hint: suggest(subject, names) });
  }
  const path = changedPaths([subject], session.cwd, tree.store.root);
  return explainPath(await surveyOfHead(preview, await withProfiles(preview, configs), unrendered, path));
}

/** The lines of each root below its name, with an empty line between two roots. */
function titled(parts: readonly { config: RootConfig; lines: string[] }[], mark: string): string[] {
  return parts.flatMap((
    { config: { name }, lines },
  ) => ["", ...name === undefined ? [] : [`${mark} ${name}`], ...lines]).slice(1);
}

function asText(lines: readonly string[]): string {
  return lines.map((line) => `${printable(line)}\n`).join("");
}
