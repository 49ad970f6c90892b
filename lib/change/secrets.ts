// Previews do not decrypt, so a changed secret shows only as changed ciphertext.

import { type Member, sourcesIn } from "../fleet/member.ts";
import { isCovered } from "../repository/paths.ts";
import { changedKeys, type SecretReads, type SopsFile } from "../secrets/sops_file.ts";
import type { Pair } from "./pairs.ts";

/** The keys that an Application reads in SOPS files, and whose ciphertext differs between the base and the head. */
export function changedSecretKeys({ base, head }: Pair): string[] {
  return base && head ? changedKeys(secretReadsOf(base), secretReadsOf(head)) : [];
}

/**
 * Whether the only changed input of an Application is the SOPS file of its templates, and there only keys that they
 * never read. A change of the file's recipients concerns every reader, since it may lock the sidecar out.
 */
export function onlyUnreadSecretsChanged(pair: Pair, changedInputs: readonly string[]): boolean {
  const base = secretsReadByKey(pair.base);
  const head = secretsReadByKey(pair.head);
  if (!base || !head || base.recipients !== head.recipients) return false;
  return changedInputs.join() === head.file && changedSecretKeys(pair).length === 0;
}

/** The SOPS file of a member's templates, unless something else may read it too, such as a chart that holds it. */
function secretsReadByKey(member: Member | undefined): SopsFile | undefined {
  if (!member || member.kind === "set" || member.sources.length > 1) return undefined;
  const { nyl, reasons, mayHoldApplications } = member.sources[0].inputs;
  const secrets = mayHoldApplications ? undefined : nyl?.templateSecrets;
  return secrets && !isCovered(secrets.file, new Set(reasons?.keys())) ? secrets : undefined;
}

export function secretNotes(pair: Pair): string[] {
  const keys = changedSecretKeys(pair);
  return keys.length > 0 ? [`These keys changed in the secrets that it reads: ${keys.join(", ")}.`] : [];
}

function secretReadsOf(member: Member): SecretReads {
  return new Map(sourcesIn(member).flatMap(({ inputs }) => [...inputs.secretReads ?? []]));
}
