import { decodeOutput } from "../../base/text.ts";
import { readChartFolder } from "../../helm/folder.ts";
import { isPinned } from "../../helm/remote.ts";
import type { Loaded } from "../../load/load.ts";
import type { FileReference } from "../../manager/controller.ts";
import { emitJson } from "../../manifest/emit.ts";
import { atField } from "../../manifest/resource.ts";
import { namesRelease } from "../../manifest/text_heuristics.ts";
import { vendorFolder } from "../../project/vendor.ts";
import { childOf } from "../../repository/paths.ts";
import type { Files } from "../../repository/tar.ts";
import { vendoredPaths } from "../../repository/vendored.ts";
import { nested, signsOfNesting } from "../nesting.ts";
import { isArchive, locateChart } from "./locate.ts";
import { type ChartRequest, isRemote } from "./request.ts";
import { readValueFiles } from "./values.ts";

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
  const mentioning = context.tree.remember(
    `chart mentions\0${path}\0${signs.source}`,
    (view) => filesMentioning(signs, readChartFolder(view, path).files),
  );
  // A release may be kept in its chart's folder, with the files that it includes.
  const own = new Set(loaded.resources.map(({ document }) => document.source.file));
  const mayNest = mentioning.some((file) => !own.has(childOf(path, file)));
  return [{ path }, ...references, ...mayNest ? nested(`the chart ${path}`, loaded) : []];
}

/** The files that helm reads of any chart. The others reach the output only through `.Files`. */
const READ_BY_HELM = /^(templates\/|crds\/|charts\/|values\.yaml$|Chart\.yaml$)/;

/** The files of a chart that match `signs`, and whose text can end up in its output. */
function filesMentioning(signs: RegExp, files: Files): string[] {
  const texts = [...files].map(([path, bytes]) => ({ path, text: decodeOutput(bytes) }));
  const usesFiles = texts.some(({ text }) => /\.Files\b/.test(text));
  return texts
    .filter(({ path, text }) => READ_BY_HELM.test(path) || (usesFiles && !namesRelease(text)))
    .filter(({ text }) => signs.test(text)).map(({ path }) => path);
}

export function valueFileReferences(request: ChartRequest, loaded: Loaded): FileReference[] {
  const { context } = loaded;
  return readValueFiles(request, context).flatMap(({ path, text }) => [
    { path },
    ...signsOfNesting(context).test(text) ? nested(path, loaded) : [],
  ]);
}
