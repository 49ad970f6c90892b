import { Failure, faultsOf } from "../base/fault.ts";
import { parseDocument, splitDocuments } from "../manifest/document.ts";

/**
 * The first document of some YAML or JSON, which is all that Argo CD reads of it; null if there is none. Faults are
 * placed in `file`, if the text is one.
 */
export function readYaml(text: string, file?: string): unknown {
  const [document] = splitDocuments({ file: file ?? "", text });
  try {
    return (document && parseDocument(document).value) ?? null;
  } catch (error) {
    if (file !== undefined) throw error;
    throw new Failure(faultsOf(error).map(({ message, hint }) => ({ message, hint })));
  }
}
