import { mapAll } from "../../lib/base/fault.ts";
import { type Source, splitDocuments } from "../../lib/manifest/document.ts";
import { resourcesIn } from "../../lib/manifest/resource.ts";

/** Every resource in a source, with the faults of all its documents. */
export const readResources = (source: Source) => mapAll(splitDocuments(source), resourcesIn).flat();
