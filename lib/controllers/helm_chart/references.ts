import { PLUGIN_NAME } from "../../argocd/plugin.ts";
import { decodeOutput } from "../../base/text.ts";
import type { Loaded } from "../../load/load.ts";
import type { FileReference } from "../../manager/controller.ts";
import { emitJson } from "../../manifest/emit.ts";
import { NYL_GROUP } from "../../manifest/nyl_api.ts";
import { atField } from "../../manifest/resource.ts";
import { aliasedKinds } from "../../project/alias.ts";
import type { Context } from "../../project/context.ts";
import { vendorFolder } from "../../project/vendor.ts";
import { vendoredPaths } from "../../source/vendored.ts";
import { readChartFolder } from "./folder.ts";
import { isArchive, locateChart } from "./locate.ts";
import { type ChartRequest, isPinned, isRemote } from "./request.ts";
import { valueFilePaths } from "./values.ts";

/** All that rendering a chart can read, apart from its value files. */
export function chartReferences(request: ChartRequest, loaded: Loaded): FileReference[] {
  const { resource, chart, chartField, name, values } = request;
  const { context } = loaded;
  const signs = signsOfNesting(context);
  const vendor = { path: vendorFolder(context) };
  const references = signs.test(emitJson(values)) ? nested(`the values of ${name}`, loaded) : [];

  if (isRemote(chart)) {
    const moves = chart.type === "git" && !isPinned(chart.version!) &&
      !context.tree.kind(vendoredPaths(vendor.path, chart).lock);
    if (moves) references.push({ unknown: `the chart of ${name} follows a Git branch, perhaps of this repository` });
    return [vendor, ...references];
  }
  const path = atField(resource, chartField, () => locateChart(chart, context));
  if (isArchive(path)) return [{ path }, ...references];
  if (readChartFolder(context.tree, path).wanted.length > 0) references.push(vendor);
  const mentions = context.tree.remember(
    `chart mentions\0${path}\0${signs.source}`,
    (view) => readChartFolder(view, path).files.values().some((bytes) => signs.test(decodeOutput(bytes))),
  );
  return [{ path }, ...references, ...mentions ? nested(`the chart ${path}`, loaded) : []];
}

export function valueFileReferences(request: ChartRequest, loaded: Loaded): FileReference[] {
  const { context } = loaded;
  return valueFilePaths(request, context).flatMap((path) => [
    { path },
    ...signsOfNesting(context).test(context.tree.text(path)) ? nested(path, loaded) : [],
  ]);
}

/** Matches text from which a chart may make more resources for nyl, or Applications that nyl renders. */
function signsOfNesting(context: Context): RegExp {
  const aliases = aliasedKinds(context.project().settings.aliases);
  return new RegExp(`\\b(${[NYL_GROUP, PLUGIN_NAME, ...aliases].map(RegExp.escape).join("|")})\\b`);
}

/** Only rendering would tell what such resources read, unless the release's author has. */
function nested(origin: string, { release, context }: Loaded): FileReference[] {
  if (release?.inputs.length) return [{ path: vendorFolder(context) }];
  return [{ unknown: `more resources for nyl may come from ${origin}, and the release lists no spec.inputs` }];
}
