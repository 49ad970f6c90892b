// A source of one of Argo CD's own kinds may read files that KSOPS or helm-secrets decrypts there. nyl never does.

import type { Forecast } from "../../project/inputs.ts";
import type { SopsFile } from "../../secrets/sops_file.ts";
import { NotPreviewable, type SourceRequest } from "./source.ts";

/**
 * Takes note that placeholders stand for the values of these files. That suits a comparison, but no output that may be
 * deployed. The result belongs among the source's inputs, so that a change can name its keys.
 */
export function usePlaceholders(files: SopsFile[], { modes, notes }: SourceRequest): Pick<Forecast, "secretReads"> {
  if (files.length === 0) return {};
  if (modes.exports || !modes.placeholders) {
    throw new NotPreviewable([{ file: files[0].file, message: "is encrypted, and only Argo CD decrypts it" }]);
  }
  notes.secretFiles = files.map(({ file }) => file);
  return { secretReads: new Map(files.map((file) => [file, [[]]])) };
}
