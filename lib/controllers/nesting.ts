import { PLUGIN_NAME } from "../argocd/plugin.ts";
import { once } from "../base/data.ts";
import { decodeOutput } from "../base/text.ts";
import { isSubchartArchive } from "../helm/chart.ts";
import { signsInFiles } from "../helm/signs.ts";
import type { Loaded } from "../load/load.ts";
import type { Contents, FileReference } from "../manager/controller.ts";
import { NYL_GROUP } from "../manifest/nyl_api.ts";
import { applicationSigns } from "../manifest/text_heuristics.ts";
import { aliasedKinds } from "../project/alias.ts";
import type { Context } from "../project/context.ts";
import { vendorFolder } from "../project/vendor.ts";
import type { Files } from "../repository/tar.ts";

/** Matches text from which a chart or a kustomization may make more resources for nyl, or Applications that nyl renders. */
export function signsOfNesting(context: Context): RegExp {
  const aliases = aliasedKinds(context.project().settings.aliases);
  return new RegExp(`\\b(${[NYL_GROUP, PLUGIN_NAME, ...aliases].map(RegExp.escape).join("|")})\\b`);
}

/** Only rendering would tell what such resources read, unless the release's author has. */
export function nested(origin: string, { release, context }: Loaded): FileReference[] {
  if (release?.inputs.length) return [{ path: vendorFolder(context) }];
  return [{ unknown: `more resources for nyl may come from ${origin}, and the release lists no spec.inputs` }];
}

/** The files of a chart or a kustomization, as a place that ordinary Applications may come from. */
export function contentsOfFiles(files: Files): Contents {
  if (files.keys().some(isSubchartArchive)) return { signsInArchive: () => signsInFiles(files) };
  return { signs: once(() => Array.from(files.values(), (content) => applicationSigns(decodeOutput(content)))) };
}
