import { decodeOutput } from "../../base/text.ts";
import { filesOfArchive } from "../../helm/chart.ts";
import { readChartFolder } from "../../helm/folder.ts";
import { isPinned } from "../../helm/remote.ts";
import { signsInFiles } from "../../helm/signs.ts";
import type { Loaded } from "../../load/load.ts";
import type { Contents, FileReference } from "../../manager/controller.ts";
import { emitJson } from "../../manifest/emit.ts";
import { atField } from "../../manifest/resource.ts";
import { type ApplicationSigns, applicationSigns, namesRelease } from "../../manifest/text_heuristics.ts";
import { vendorFolder } from "../../project/vendor.ts";
import { childOf } from "../../repository/paths.ts";
import type { Files } from "../../repository/tar.ts";
import type { Tree } from "../../repository/tree.ts";
import { vendoredPaths } from "../../repository/vendored.ts";
import { contentsOfFiles, nested, signsOfNesting } from "../nesting.ts";
import { isArchive, locateChart } from "./locate.ts";
import { type ChartRequest, isRemote } from "./request.ts";
import { readValueFiles } from "./values.ts";

/** All that rendering a chart can read, apart from its value files. */
export function chartReferences(request: ChartRequest, loaded: Loaded): FileReference[] {
  const { resource, chart, chartField, name, values } = request;
  const { context } = loaded;
  const signs = signsOfNesting(context);
  const vendor = { path: vendorFolder(context) };
  const written = emitJson(values);
  const references = [contentsOfText(written), ...signs.test(written) ? nested(`the values of ${name}`, loaded) : []];

  if (isRemote(chart)) {
    const moves = chart.type === "git" && !isPinned(chart.version!) &&
      !context.tree.kind(vendoredPaths(vendor.path, chart).lock);
    if (moves) references.push({ unknown: `the chart of ${name} follows a Git branch, perhaps of this repository` });
    return [vendor, ...references];
  }
  const path = atField(resource, chartField, () => locateChart(chart, context));
  if (isArchive(path)) return [{ path }, contentsOfArchive(context.tree, path), ...references];
  references.push(contentsOfFolder(context.tree, path));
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

function contentsOfText(text: string): Contents {
  return { signs: () => [applicationSigns(text)] };
}

function contentsOfArchive(tree: Tree, path: string): Contents {
  const search = (view: Tree): Promise<ApplicationSigns[]> => filesOfArchive(view.bytes(path)).then(signsInFiles);
  return { signsInArchive: () => tree.remember(`chart signs\0${path}`, search) };
}

function contentsOfFolder(tree: Tree, path: string): Contents {
  return tree.remember(`chart contents\0${path}`, (view) => contentsOfFiles(readChartFolder(view, path).files));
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
    contentsOfText(text),
    ...signsOfNesting(context).test(text) ? nested(path, loaded) : [],
  ]);
}
