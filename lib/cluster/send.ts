import { Failure, type Fault, mapAllAsync } from "../base/fault.ts";
import { decodeOutput, plural } from "../base/text.ts";
import { host, type ProgramResult } from "../host/mod.ts";
import type { Placed } from "../manager/controller.ts";
import { formatIdentity } from "../manifest/identity.ts";
import { placeOf } from "../manifest/resource.ts";
import { groupKind } from "./api.ts";
import { FIELD_MANAGER } from "./apply_set.ts";
import { complaintOf, objectsOf } from "./kubectl.ts";
import { placed } from "./objects.ts";
import type { Desired, Target } from "./target.ts";

/** kubectl sends one object at a time, so several run side by side once each has enough to repay its start. */
const MIN_SHARD = 20;
const MAX_SHARDS = 8;
const MAX_EXPLAINED = 5;

/** Applies objects server-side, in any order, and returns them as the cluster has stored them or would. */
export async function send(target: Target, objects: readonly Desired[], dryRun: boolean): Promise<Placed[]> {
  const count = Math.min(Math.ceil(objects.length / MIN_SHARD), Math.max(2, host.cores()), MAX_SHARDS);
  const shards = Array.from({ length: count }, (_, shard) => objects.filter((_, index) => index % count === shard));
  const results = await mapAllAsync(shards, async (shard) => {
    const result = await runApply(target, shard, dryRun, "json");
    if (!result.success) throw new Failure(await refusals(target, shard, result));
    // Such as a deprecated API, or a pod that breaks the namespace's security level.
    if (complaintOf(result) !== "") target.kubectl.log.info(complaintOf(result));
    return objectsOf(result, "apply").map(placed);
  });
  return results.flat();
}

function runApply(
  { kubectl, forceConflicts }: Target,
  objects: readonly Desired[],
  dryRun: boolean,
  output: "json" | "name",
): Promise<ProgramResult> {
  return kubectl.run([
    "apply",
    "--server-side",
    `--field-manager=${FIELD_MANAGER}`,
    `--force-conflicts=${forceConflicts}`,
    `--dry-run=${dryRun ? "server" : "none"}`,
    // The server refuses unknown fields in any apply; all that kubectl would add is a download of the schemas.
    "--validate=false",
    `--output=${output}`,
  ], objects.map(({ object }) => object));
}

/** kubectl's complaints do not always name their object, so dry runs find out which were refused, and why. */
async function refusals(target: Target, shard: readonly Desired[], failed: ProgramResult): Promise<Fault[]> {
  const nameOf = ({ identity }: Desired): string => `${groupKind(identity).toLowerCase()}/${identity.name}`;
  const printed = decodeOutput((await runApply(target, shard, true, "name")).stdout).split("\n");
  const accepted = Map.groupBy(printed, (name) => name);
  const suspects = [...Map.groupBy(shard, nameOf)]
    .flatMap(([name, alike]) => alike.length === accepted.get(name)?.length ? [] : alike);

  const explained = await Promise.all(
    suspects.slice(0, MAX_EXPLAINED).map(async (it) => {
      const result = await runApply(target, [it], true, "name");
      return result.success ? [] : [{ ...placeOf(it.resource), ...refusal(formatIdentity(it.identity), result) }];
    }),
  );
  const faults: Fault[] = explained.flat();
  if (faults.length === 0) return [refusal("the apply", failed)];
  const more = suspects.slice(MAX_EXPLAINED).map(({ identity }) => formatIdentity(identity));
  if (more.length === 0) return faults;
  return [...faults, { message: `it seems to refuse ${plural(more.length, "more object")}: ${more.join(", ")}` }];
}

function refusal(what: string, result: ProgramResult): Fault {
  const [reason, advice] = complaintOf(result).replace(/^error: /, "").split("\nPlease review the fields above");
  return {
    message: `the cluster refuses ${what}: ${reason}`,
    hint: advice && "Remove those fields from the manifest, or take them over with --force-conflicts.",
  };
}
