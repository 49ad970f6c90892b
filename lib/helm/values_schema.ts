import { isMapping, type Mapping, own } from "../base/data.ts";
import { fail, messageOf } from "../base/fault.ts";
import { decodeOutput } from "../base/text.ts";
import { dirOf, tryResolve } from "../repository/paths.ts";
import type { Files } from "../repository/tar.ts";

/** The metaschemas that helm carries. */
const BUILT_IN = /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/20(19-09|20-12)\/)?schema#?$/;
const REFERENCES = ["$ref", "$dynamicRef", "$recursiveRef"];
/** Keywords whose values are plain data, and keywords whose values hold a schema under each of the author's names. */
const DATA = ["const", "default", "enum", "examples"];
const NAMED = ["properties", "patternProperties", "definitions", "$defs", "dependentSchemas", "dependencies"];
/** Where the rewritten schema keeps the files that it took in. The first item accepts any value. */
const BUNDLE = "nyl-bundle";

/** One schema within a file of schemas. */
interface Node {
  schema: Mapping | boolean;
  /** Its place in the rewritten schema, such as `/properties/port`. */
  pointer: string;
  file: string;
  /** The URL that its references start from. */
  base: string;
  children: Node[];
}

/**
 * helm follows a schema's references to any file or URL, which a repository must not make it do. This gives the schema
 * at `path` with the chart's files that it refers to taken in, and with any value accepted where it refers outside.
 * It gives undefined if the schema needs no change.
 *
 *     {"port": {"$ref": "port.json"}, "pod": {"$ref": "https://example.com/pod.json"}}
 *     {"port": {"$ref": "#/nyl-bundle/1"}, "pod": {"$ref": "#/nyl-bundle/0"}}
 */
export function selfContainedSchema(path: string, files: Files): string | undefined {
  const root = parseSchema(path, files);
  if (!isMapping(root) || !refersOut(root)) return undefined;

  const bundle: unknown[] = [{}];
  const nodes: Node[] = [];
  /** Each node by every URL that names it. */
  const named = new Map<string, Node>();
  const takenIn = new Set([path]);

  /** `names` are the URLs that lead to `value` through the file and through each `$id` above it. */
  function index(value: unknown, pointer: string, file: string, base: string, names: string[]): Node[] {
    const below = (item: unknown, ...keys: string[]): Node[] => {
      const steps = keys.map((key) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
      return index(item, pointer + steps, file, base, names.map((name) => name + steps));
    };
    if (Array.isArray(value)) return value.flatMap((item, position) => below(item, String(position)));
    if (!isMapping(value) && typeof value !== "boolean") return [];

    const node: Node = { schema: value, pointer, file, base, children: [] };
    const id = urlAt(own(value, "$id") ?? own(value, "id"), base);
    if (id && !id.fragment) [node.base, base, names] = [id.document, id.document, [...names, `${id.document}#`]];
    const anchors = [id?.fragment, own(value, "$anchor"), own(value, "$dynamicAnchor")]
      .filter((it) => typeof it === "string" && /^[^/]/.test(it));
    for (const name of [...names, ...anchors.map((it) => `${base}#${it}`)]) named.set(name, named.get(name) ?? node);
    nodes.push(node);
    node.children = Object.entries(value).filter(([key]) => !DATA.includes(key)).flatMap(([key, item]) =>
      NAMED.includes(key) && isMapping(item)
        ? Object.entries(item).flatMap(([name, it]) => below(it, key, name))
        : below(item, key)
    );
    return [node];
  }
  const urlOfFile = (file: string): string => `chart:///${file.split("/").map(encodeURIComponent).join("/")}`;
  const indexFile = (file: string, value: unknown, pointer: string): Node[] =>
    index(value, pointer, file, urlOfFile(file), [`${urlOfFile(file)}#`]);

  function resolve(reference: string, { file, base }: Node): Node | undefined {
    const url = urlAt(reference, base);
    const known = url && named.get(`${url.document}#${url.fragment}`);
    // A chart that publishes its schemas may refer to its own files by their URLs.
    const written = reference.replace(new RegExp(`^${RegExp.escape(base.replace(/[^/]*$/, ""))}`), "");
    const relative = /^(?:file:(?:\/\/)?)?([^/:#][^:#]*)(?:#|$)/.exec(written)?.[1];
    const other = relative && tryResolve(dirOf(file), relative);
    if (known || !other || !files.has(other)) return known;
    if (!takenIn.has(other)) {
      takenIn.add(other);
      bundle.push(parseSchema(other, files));
      indexFile(other, bundle.at(-1), `/${BUNDLE}/${bundle.length - 1}`);
    }
    return named.get(`${urlOfFile(other)}#${url?.fragment ?? ""}`);
  }

  indexFile(path, root, "");
  const targets = new Map<Node, (Node | undefined)[]>();
  // Resolving adds the nodes of further files to the list as the loop runs.
  for (const node of nodes) {
    const schema = node.schema as Mapping;
    const keys = REFERENCES.filter((key) => typeof own(schema, key) === "string");
    const found = keys.map((key) => resolve(schema[key] as string, node));
    targets.set(node, found);
    keys.forEach((key, position) => {
      const pointer = found[position]?.pointer ?? `/${BUNDLE}/0`;
      schema[key] = `#${pointer.split("/").map(encodeURIComponent).join("/")}`;
    });
  }
  const loose = nodesReachingOutside(nodes, targets);
  const looseSchemas = new Set<unknown>([...loose].map(({ schema }) => schema));
  for (const node of nodes) {
    if (!isMapping(node.schema)) continue;
    const { schema } = node;
    // Every reference now starts from the root, which an inner id would undo.
    for (const key of ["$id", "id"]) if (typeof schema[key] === "string") delete schema[key];
    if (schema !== root || !BUILT_IN.test(String(schema.$schema))) delete schema.$schema;
    if (loose.has(node)) dropInverted(schema, looseSchemas);
  }
  return JSON.stringify({ ...root, [BUNDLE]: bundle });
}

function parseSchema(path: string, files: Files): unknown {
  const text = decodeOutput(files.get(path)!);
  try {
    // helm takes an empty file for no schema.
    return text === "" ? {} : JSON.parse(text);
  } catch (error) {
    fail(`the chart's schema ${path} is not JSON: ${messageOf(error)}`);
  }
}

function refersOut(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(value).some(([key, item]) => {
    if (typeof item !== "string") return refersOut(item);
    return (key === "$schema" || REFERENCES.includes(key)) && !item.startsWith("#") && !BUILT_IN.test(item);
  });
}

function urlAt(reference: unknown, base: string): { document: string; fragment: string } | undefined {
  const url = typeof reference === "string" ? URL.parse(reference, base) : null;
  if (!url) return undefined;
  const fragment = url.hash.slice(1).replace(
    /(%[\da-f]{2})+/gi,
    (it) => decodeOutput(Uint8Array.fromHex(it.replaceAll("%", ""))),
  );
  return { document: url.href.split("#")[0], fragment };
}

/** The schemas that accept more than their author meant, because a part of them refers outside the chart. */
function nodesReachingOutside(nodes: Node[], targets: Map<Node, (Node | undefined)[]>): Set<Node> {
  const edges = nodes.flatMap((user) => [...user.children, ...targets.get(user)!].map((part) => ({ user, part })));
  const usesOf = Map.groupBy(edges, ({ part }) => part);
  const reaching = new Set(usesOf.get(undefined)?.map(({ user }) => user));
  for (const node of reaching) for (const { user } of usesOf.get(node) ?? []) reaching.add(user);
  return reaching;
}

/** Under these keywords, a schema that accepts too much would have good values refused. */
function dropInverted(schema: Mapping, loose: Set<unknown>): void {
  if (loose.has(schema.not)) delete schema.not;
  if (loose.has(schema.if)) delete schema.if;
  if (loose.has(schema.contains)) delete schema.maxContains;
  if (Array.isArray(schema.oneOf) && schema.oneOf.some((it) => loose.has(it))) {
    schema.allOf = [schema.allOf ?? [], { anyOf: schema.oneOf }].flat();
    delete schema.oneOf;
  }
  delete schema.unevaluatedProperties;
  delete schema.unevaluatedItems;
}
