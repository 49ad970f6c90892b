import type { Fault } from "../base/fault.ts";
import { changedKeys } from "../secrets/reads.ts";
import { isCovered } from "../source/paths.ts";
import type { Unit } from "./unit.ts";

/** One Application in two states of the repository. */
interface Sides {
  before?: { unit: Unit };
  after?: { unit: Unit };
}

/** The keys that an Application reads in SOPS files, and whose ciphertext differs between the two states. */
export function changedSecretKeys({ before, after }: Sides): string[] {
  const [was, is] = [before, after].map((side) => side?.unit.loaded?.context.secretTracker.reads);
  return was && is ? changedKeys(was, is) : [];
}

/**
 * Whether the only changed input of an Application is the SOPS file of its templates, and there only keys that they
 * never read. A change of the file's recipients concerns every reader, since it may lock the sidecar out.
 */
export function onlyUnreadSecretsChanged(sides: Sides, changedInputs: () => string[]): boolean {
  const [was, is] = [sides.before, sides.after].map((side) => {
    const { loaded, inputs, open } = side?.unit ?? {};
    const secrets = open ? undefined : loaded?.context.usedSecrets;
    // A chart's folder may hold the file too.
    return secrets && !isCovered(secrets.file, new Set(inputs!.fields.keys())) ? secrets : undefined;
  });
  return was !== undefined && was.recipients === is?.recipients && changedInputs().join() === is.file &&
    changedSecretKeys(sides).length === 0;
}

export function secretNotes(sides: Sides): string[] {
  const keys = changedSecretKeys(sides);
  return keys.length > 0 ? [`These keys changed in the secrets that it reads: ${keys.join(", ")}.`] : [];
}

/** What stands in the way of an export without `--include-secrets`. */
export function secretFaults({ unit: { loaded, invocation } }: { unit: Unit }): Fault[] {
  const files = loaded?.context.secretTracker.placeholderFiles ?? [];
  const hint = "Pass --include-secrets to write them in clear.";
  return files.map((file) => ({ file: invocation.file, message: `it reads secrets from ${file}`, hint }));
}
