import { cached } from "../base/data.ts";
import { decodeOutput } from "../base/text.ts";
import { type ApplicationSigns, applicationSigns } from "../manifest/text_heuristics.ts";
import type { Files } from "../repository/tar.ts";
import { contentsOf, isSubchartArchive, unpack } from "./chart.ts";

const ofFiles = new WeakMap<Files, Promise<ApplicationSigns[]>>();
const ofArchives = new WeakMap<Uint8Array, Promise<ApplicationSigns[]>>();

/** What each of some files spells out, and each file in the archives that their charts/ folders hold. */
export function signsInFiles(files: Files): Promise<ApplicationSigns[]> {
  return cached(ofFiles, files, async () => {
    const signs: ApplicationSigns[] = [];
    for (const [path, content] of files) {
      if (isSubchartArchive(path)) signs.push(...await signsInArchive(content));
      else signs.push(signsIn(content));
    }
    return signs;
  });
}

function signsInArchive(archive: Uint8Array): Promise<ApplicationSigns[]> {
  return cached(ofArchives, archive, async () => Array.from(contentsOf(await unpack(archive)), signsIn));
}

function signsIn(content: Uint8Array): ApplicationSigns {
  return applicationSigns(decodeOutput(content));
}
