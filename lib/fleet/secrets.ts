import type { Fault } from "../base/fault.ts";
import { isCovered } from "../repository/paths.ts";
import { changedKeys } from "../secrets/sops_file.ts";
import type { Member } from "./member.ts";
import type { RenderedMember } from "./render_fleet.ts";

/** One Application in two states of the repository. */
interface Sides {
  before?: Member;
  after?: Member;
}

/** The keys that an Application reads in SOPS files, and whose ciphertext differs between the two states. */
export function changedSecretKeys({ before, after }: Sides): string[] {
  const [was, is] = [before, after].map((side) => side?.inputs.nyl?.secretReads);
  return was && is ? changedKeys(was, is) : [];
}

/**
 * Whether the only changed input of an Application is the SOPS file of its templates, and there only keys that they
 * never read. A change of the file's recipients concerns every reader, since it may lock the sidecar out.
 */
export function onlyUnreadSecretsChanged(sides: Sides, changedInputs: string[]): boolean {
  const [was, is] = [sides.before, sides.after].map((side) => {
    const { nyl, reasons, mayHoldApplications } = side?.inputs ?? {};
    const secrets = mayHoldApplications || side?.sources.length !== 1 ? undefined : nyl?.templateSecrets;
    // A chart's folder may hold the file too.
    return secrets && !isCovered(secrets.file, new Set(reasons?.keys())) ? secrets : undefined;
  });
  return was !== undefined && was.recipients === is?.recipients && changedInputs.join() === is.file &&
    changedSecretKeys(sides).length === 0;
}

export function secretNotes(sides: Sides): string[] {
  const keys = changedSecretKeys(sides);
  return keys.length > 0 ? [`These keys changed in the secrets that it reads: ${keys.join(", ")}.`] : [];
}

/** What stands in the way of an export without `--include-secrets`. */
export function secretFaults({ inputs, secretFiles }: RenderedMember): Fault[] {
  const hint = "Pass --include-secrets to write them in clear.";
  return secretFiles.map((file) => ({ file: inputs.path, message: `it reads secrets from ${file}`, hint }));
}
