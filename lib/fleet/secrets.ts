import { compareText } from "../base/data.ts";
import type { Fault } from "../base/fault.ts";
import { differingFields } from "../manifest/fields.ts";
import type { Change } from "../report/report.ts";
import type { Pair } from "./compare.ts";
import type { RenderedMember } from "./render_fleet.ts";
import type { Unit } from "./unit.ts";

/** The keys whose ciphertext differs, in the SOPS file that an Application reads in both states. */
export function changedSecretKeys({ before, after }: Pair): string[] {
  const secretsOf = (unit: Unit | undefined): unknown => unit?.loaded?.context.usedSecrets?.encrypted;
  const [was, is] = [secretsOf(before?.unit), secretsOf(after?.unit)];
  return was && is ? differingFields(was, is, "").sort(compareText) : [];
}

export function secretNotes(pair: Pair, _changes: readonly Change[]): string[] {
  const keys = changedSecretKeys(pair);
  return keys.length > 0 ? [`These keys changed in the secrets that it reads: ${keys.join(", ")}.`] : [];
}

export function secretFaults({ unit: { loaded, invocation } }: RenderedMember): Fault[] {
  const secrets = loaded?.context.usedSecrets;
  const hint = "Pass --include-secrets to write them in clear.";
  return secrets ? [{ file: invocation.file, message: `it reads secrets from ${secrets.file}`, hint }] : [];
}
