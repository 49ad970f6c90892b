import { isMapping, own } from "../base/data.ts";
import { Failure, faultsOf, mapAll } from "../base/fault.ts";
import { detached } from "../base/text.ts";
import { type Document, type LineMap, lineMapOf, parseDocument, splitDocuments } from "./document.ts";
import { isCrd } from "./identity.ts";
import { metadataText, placeOf, type Resource, resourcesIn } from "./resource.ts";

export interface OutputOptions {
  /** Whether decrypted secrets may stand in the text. */
  secret?: boolean;
  /** Whether `hasSoundCrds` has passed the text, in this run or an earlier one. */
  soundCrds?: boolean;
  /** Whether a document that has been read before gives the same objects again. They are then kept until nyl ends. */
  sharesObjects?: boolean;
}

/** The resources in text that `parent` stands for. Nobody can open that text, so its faults are placed at the parent. */
export function readOutput(text: string, parent: Resource, options?: OutputOptions): Resource[] {
  const name = `${parent.object.kind} ${metadataText(parent.object, "name")}`;
  return readOutputOf({ name, file: parent.document.source.file, line: () => placeOf(parent).line }, text, options);
}

/** What a program's output was made from, such as "the chart web" at charts/web/Chart.yaml. */
export interface Maker {
  name: string;
  file: string;
  line?(): number | undefined;
}

/** As `readOutput`, for text that no resource stands for. */
export function readOutputOf(maker: Maker, text: string, options: OutputOptions = {}): Resource[] {
  // Each document gets a copy of its own text, and the source none, so that keeping one does not keep the whole output.
  const source = { file: maker.file, text: "", secret: options.secret, lineMap: linesOf(maker) };
  const whole = text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
  return mapAll(splitDocuments({ ...source, text: whole }), (part) => {
    const isShared = options.sharesObjects && part.portable;
    const known = isShared ? parsed.get(part.text) : undefined;
    const document = { ...part, source, offset: 0, text: known?.text ?? detached(part.text) };
    const origin = `${/^# Source: (\S+)\n/.exec(document.text)?.[1] ?? "the output"} of ${maker.name}`;
    const resources = known?.resources ?? resourcesInOutput(document, origin, options);
    if (isShared && !known) parsed.set(document.text, { text: document.text, resources });
    return resources.map((it) => ({ ...it, document, origin }));
  }).flat();
}

/** By their text. A change leaves most of the documents of a chart or a kustomization as they were. */
const parsed = new Map<string, { text: string; resources: Resource[] }>();

function linesOf({ line }: Maker): LineMap {
  return lineMapOf(() => [line?.() ?? 1]);
}

function resourcesInOutput(document: Document, origin: string, { soundCrds }: OutputOptions): Resource[] {
  try {
    return (soundCrds ? crdIn(document) : undefined) ?? resourcesIn(document);
  } catch (error) {
    throw new Failure(faultsOf(error).map((fault) => ({ ...fault, message: `in ${origin}: ${fault.message}` })));
  }
}

const LARGE = 4096;
const VERSIONS = "\n  versions:\n";
/** The next line that belongs neither to a list under `  versions:` nor to a comment. */
const AFTER_VERSIONS = /\n(?! {3}| {2}-[ \n]| *[#\n])/g;

/** Whether all that `readOutput` might leave unparsed in some documents is valid YAML. */
export function hasSoundCrds(documents: readonly Document[]): boolean {
  try {
    for (const document of documents) if (startOfVersions(document) !== -1) parseDocument(document);
    return true;
  } catch {
    // `readOutput` will meet the same fault, and knows where to place it.
    return false;
  }
}

function startOfVersions({ text, portable }: Document): number {
  return portable && text.length > LARGE ? text.indexOf(VERSIONS) : -1;
}

/**
 * The schemas of CRDs are most of many charts' output, and nearly always pass through as text. So in output that is
 * known to be sound, `spec.versions` is parsed only if something looks at it.
 */
function crdIn(document: Document): Resource[] | undefined {
  const { text } = document;
  const start = startOfVersions(document);
  if (start === -1) return undefined;
  AFTER_VERSIONS.lastIndex = start + 1;
  const end = AFTER_VERSIONS.exec(text)?.index ?? text.length;

  let resource: Resource | undefined;
  try {
    [resource] = resourcesIn({ ...document, text: `${text.slice(0, start)}\n  versions: deferred${text.slice(end)}` });
  } catch {
    // The cut went through a quoted text or took an anchor with it.
    return undefined;
  }
  const spec = resource?.object.spec;
  if (!resource?.verbatim || !isCrd(resource.object) || !isMapping(spec) || spec.versions !== "deferred") {
    return undefined;
  }
  let versions: unknown;
  const get = (): unknown => versions ??= own(own(parseDocument(document).value, "spec"), "versions");
  Object.defineProperty(spec, "versions", { get, enumerable: true });
  return [{ ...resource, document }];
}
