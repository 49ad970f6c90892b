import { posix } from "node:path";
import { type FieldPath, isMapping, type Mapping, put, withValueAt } from "../base/data.ts";
import { fail, failIfAny, type Fault, faultsOf, type Place } from "../base/fault.ts";
import { readChartFiles } from "../helm/folder.ts";
import { host } from "../host/mod.ts";
import { type Document, parseDocument, placeOfField, splitDocuments } from "../manifest/document.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { placeOf, readResources, type Resource } from "../manifest/resource.ts";
import { KUSTOMIZATION_NAMES } from "../manifest/text_heuristics.ts";
import { childOf, isWithin, nameOf, tryResolve } from "../repository/paths.ts";
import { suggestPath } from "../repository/select.ts";
import type { Files } from "../repository/tar.ts";
import type { Tree } from "../repository/tree.ts";
import type { Remote } from "../repository/vendored.ts";
import type { SopsFile } from "../secrets/sops_file.ts";
import { chartFolderOf, chartOf, chartsOfKustomization, type ChartUse, remoteChartOf } from "./charts.ts";
import {
  BUILT_IN_PLUGIN_FIELDS,
  type Expected,
  type Fields,
  findField,
  foldCase,
  KUSTOMIZATION_FIELDS,
} from "./fields.ts";
import { ksopsGeneratorsOf, ksopsOutput } from "./ksops.ts";
import { looksLikeFile, remoteBase, remoteFile } from "./remote.ts";

/** The options of `kustomize build` without which some kustomizations fail. Neither changes what any other gives. */
export const ENABLE_HELM = "--enable-helm";
export const NO_LOAD_RESTRICTIONS = "--load-restrictor=LoadRestrictionsNone";
export type BuildOption = typeof ENABLE_HELM | typeof NO_LOAD_RESTRICTIONS;

/**
 * A kustomization with all that it reads, laid out as in its repository. Kustomize is run on a copy of these files, in
 * which every kustomization is rewritten to name nothing but other files of the copy. So
 *
 *     resources: [../base, "github.com/acme/ops/web?ref=v2"]
 *
 * in apps/web becomes
 *
 *     resources: [../base, ./../../.nyl-remote/3f9a0c1d52be/web]
 *
 * with the files that apps/base reads in `files`, and the repository in `wanted`.
 */
export interface KustomizationFolder {
  /** The file of the kustomization to build. */
  file: string;
  files: Files;
  /** What is still to be fetched, by the path among `files` at which it belongs. */
  wanted: Map<string, Wanted>;
  /** The folders among `files` that are charts. */
  charts: Set<string>;
  /** The options that the build needs, each with the first reason why. */
  needs: Map<BuildOption, Fault>;
  /** What Kustomize may be able to do, but nyl does not let it, such as running a plugin. */
  unsupported: Fault[];
  /** The KSOPS generators whose output is among `files`, with placeholders. */
  ksops: { generator: Resource; files: SopsFile[] }[];
}

export interface Wanted {
  remote: Remote;
  place: Place;
  /** For a file among `resources`: the remote base that the same URL names if it gives no manifests. */
  orBase?: Remote;
}

/** Items to append to the lists of the outermost kustomization. */
export interface Additions {
  patches?: unknown[];
  components?: string[];
}

/** Placeholders suit only a preview. Without them, KSOPS is a plugin like any other. */
export interface ReadOptions {
  additions?: Additions;
  placeholders?: boolean;
}

/** Where a reference is written. */
interface Site {
  /** The folder of the kustomization, at which its paths start. */
  dir: string;
  place(): Place;
  /** Set among the configurations of plugins: the folder of the kustomization that runs them. */
  pluginsOf?: string;
  /** Set inside such a configuration, which is not rewritten because Kustomize reads it by other rules of YAML. */
  verbatim?: boolean;
}

const REMOTES = ".nyl-remote";

/** What a kustomization of plugins' configurations may have. Any other field could change the paths in them. */
const HARMLESS_TO_PLUGINS = "apiVersion kind metadata resources bases namespace namePrefix nameSuffix labels " +
  "commonLabels commonAnnotations";

/** The kustomization's file in a folder, if there is one. */
function findKustomization(tree: Tree, dir: string): string | undefined {
  const found = KUSTOMIZATION_NAMES.map((name) => childOf(dir, name)).filter((file) => tree.kind(file) === "file");
  if (found.length > 1) {
    fail(`is a second kustomization beside ${nameOf(found[0])}`, { file: found[1], hint: "Keep one." });
  }
  return found[0];
}

/** Reads the kustomization in `root` and all that it leads to, and nothing else. Runs no program and fetches nothing. */
export function readKustomization(tree: Tree, root: string, options: ReadOptions = {}): KustomizationFolder {
  const folder: Omit<KustomizationFolder, "file"> = {
    files: new Map(),
    wanted: new Map(),
    charts: new Set(),
    needs: new Map(),
    unsupported: [],
    ksops: [],
  };
  const kustomizations: Files = new Map();
  const visited = new Set<string>();
  const faults: Fault[] = [];

  function attempt(site: Site, work: () => void): void {
    try {
      work();
    } catch (error) {
      faults.push(...faultsOf(error, site.place()));
    }
  }

  const refuse = (site: Site, message: string): void => void folder.unsupported.push({ ...site.place(), message });

  function need(option: BuildOption, site: Site, message: string): void {
    if (!folder.needs.has(option)) folder.needs.set(option, { ...site.place(), message });
  }

  function addKustomization(dir: string, pluginsOf?: string, additions: Additions = {}): string {
    const file = findKustomization(tree, dir) ?? fail(`"${dir}" has no kustomization.yaml`);
    // Kustomize reports a cycle itself.
    if (visited.has(`${file}\0${pluginsOf}`)) return file;
    visited.add(`${file}\0${pluginsOf}`);

    const { document, value } = tree.remember(`kustomization\0${file}`, (view) => parseKustomization(view, file));
    const siteAt = (path: FieldPath): Site => (
      { dir, pluginsOf, place: () => document ? placeOfField(document, path) : { file } }
    );
    attempt(siteAt([]), () => {
      const whole = withAdditions(value, additions);
      if (pluginsOf !== undefined) {
        const key = Object.keys(whole).find((it) => !foldCase(HARMLESS_TO_PLUGINS).split(" ").includes(foldCase(it)));
        if (key !== undefined) return refuse(siteAt([key]), `${key} changes the configuration of a Kustomize plugin`);
      }
      const ksops = options.placeholders ? ksopsGeneratorsOf(whole, tree, file) : undefined;
      const others = addFields(ksops?.rest ?? whole, KUSTOMIZATION_FIELDS, siteAt) as Mapping;
      const rewritten = withAdditions(others, addKsops(ksops?.generators ?? [], dir));
      for (const chart of chartsOfKustomization(whole)) addChart(chart, siteAt(chart.path));
      kustomizations.set(file, new TextEncoder().encode(emitYaml(rewritten)));
    });
    return file;
  }

  /** Returns what takes the place of the generators in the kustomization in `dir`. */
  function addKsops(generators: Resource[], dir: string): Record<string, string[]> {
    const outputs = generators.map((generator) => ({ generator, ...ksopsOutput(generator, tree, dir) }));
    folder.ksops.push(...outputs.map(({ generator, files }) => ({ generator, files })));
    folder.unsupported.push(...outputs.flatMap(({ unsupported }) => unsupported));
    const write = (field: string, documents: unknown[]): string[] => {
      if (documents.length === 0) return [];
      const name = `.nyl-ksops-${field}.yaml`;
      folder.files.set(childOf(dir, name), new TextEncoder().encode(documents.map((it) => emitYaml(it)).join("---\n")));
      return [name];
    };
    return {
      resources: write("resources", outputs.flatMap(({ objects }) => objects)),
      generators: write("generators", outputs.flatMap(({ generators }) => generators)),
    };
  }

  /** Returns the value with each reference as the copy needs it. */
  function addFields(value: unknown, fields: Fields, siteAt: (path: FieldPath) => Site): unknown {
    let rewritten = value;
    for (const [field, expected] of Object.entries(fields)) {
      for (const { path, value: written } of findField(value, field)) {
        if (typeof written !== "string" || written === "") continue;
        const site = siteAt(path);
        attempt(site, () => rewritten = withValueAt(rewritten, path, add(written, expected, site)));
      }
    }
    return rewritten;
  }

  function add(written: string, expected: Expected, site: Site): string {
    if (expected === "keyed file") return written.replace(/[^=]*$/, (path) => addFile(path, site));
    if (expected === "file") return addFile(written, site);
    if (expected === "resource" || expected === "component") return addResource(written, expected, site);

    const inner = expected === "plugin" ? { ...site, pluginsOf: site.dir } : site;
    const isText = written.includes("\n") || written.startsWith("{");
    if (!isText) return expected === "plugin" ? addResource(written, "resource", inner) : addFile(written, site);
    // Kustomize takes text that it cannot parse for a path.
    if (written.includes("/../")) refuse(site, "text with /../ in it could be taken for a path; keep it in a file");
    else if (expected === "plugin") addPlugins(written, inner);
    return written;
  }

  function addFile(written: string, site: Site, orBase?: Remote): string {
    const remote = remoteFile(written);
    if (remote) {
      // Beside the kustomization, to suit the load restrictor, and under its own name, which a generator takes for a key.
      const name = /\/([\w-][\w.-]*)$/.exec(written)?.[1] ?? "download";
      return want(remote, childOf(site.dir, `${placeFor(remote)}/${name}`), site, orBase);
    }
    const path = resolve(written, site);
    const { real, kind } = tree.locate(path);
    if (tree.kind(path) === undefined) refuseMissing(path);
    if (kind === "dir") fail(`"${path}" is a folder, not a file`);
    if (!isWithin(real, site.dir)) need(NO_LOAD_RESTRICTIONS, site, `"${real}" is outside the kustomization's folder`);
    if (!folder.files.has(path)) folder.files.set(path, tree.bytes(path));
    return written;
  }

  function addResource(written: string, expected: "resource" | "component", site: Site): string {
    const base = expected === "resource" && looksLikeFile(written) ? undefined : remoteBase(written);
    if (base) return `${want(base, placeFor(base), site)}/${base.name}`;
    if (remoteFile(written)) {
      return addFile(written, site, /\.(ya?ml|json)(\?|$)/i.test(written) ? undefined : remoteBase(written));
    }

    const path = resolve(written, site);
    // Asking the tree for a folder's kind would make all that is in the folder an input.
    const { real, kind } = tree.locate(path);
    if (kind === "dir") {
      addKustomization(real, site.pluginsOf);
      return real === path ? written : relative(site.dir, real);
    }
    addFile(written, site);
    if (expected === "component") fail(`the component "${path}" is not a folder`);
    if (site.pluginsOf !== undefined) addPlugins(tree.text(path), site, path);
    return written;
  }

  /** The paths in a plugin's configuration start at the kustomization that runs it, wherever the configuration is. */
  function addPlugins(text: string, user: Site, file?: string): void {
    for (const resource of readResources({ file: file ?? user.place().file!, text })) {
      const { object } = resource;
      const siteAt = (path: FieldPath): Site => (
        { dir: user.pluginsOf!, verbatim: true, place: () => file ? placeOf(resource, path) : user.place() }
      );
      if (object.apiVersion !== "builtin") {
        refuse(siteAt([]), `${object.kind} is a Kustomize plugin, and nyl runs none`);
      } else if (resource.repeatsKey) fail("a key is repeated", siteAt([]).place());
      else {
        addFields(object, BUILT_IN_PLUGIN_FIELDS, siteAt);
        if (object.kind === "HelmChartInflationGenerator") addChart(chartOf(object), siteAt([]));
      }
    }
  }

  function addChart(chart: ChartUse, site: Site): void {
    attempt(site, () => {
      const dir = chartFolderOf(chart, site.dir);
      need(ENABLE_HELM, site, `${chart.name} is a Helm chart`);
      if (chart.readsOwnValues && !isWithin(dir, site.dir)) {
        need(NO_LOAD_RESTRICTIONS, site, `"${dir}/values.yaml" is outside the kustomization's folder`);
      }
      // helm runs it as a template that can read the environment.
      if (chart.nameTemplate.includes("{{")) refuse(site, "nameTemplate is a template, and nyl runs none there");
      folder.charts.add(dir);
      if (tree.kind(dir) !== "dir") {
        if (chart.repo === "") refuseMissing(dir);
        if (!folder.wanted.has(dir)) folder.wanted.set(dir, { remote: remoteChartOf(chart), place: site.place() });
        return;
      }
      // Kustomize does not build a chart's dependencies.
      for (const [path, content] of readChartFiles(tree, dir)) folder.files.set(childOf(dir, path), content);
    });
  }

  /** Returns the reference to what will be fetched to `path`. */
  function want(remote: Remote, path: string, site: Site, orBase?: Remote): string {
    if (site.verbatim || site.pluginsOf !== undefined) {
      refuse(site, `a Kustomize plugin is configured from ${remote.url}`);
    } else folder.wanted.set(path, { remote, place: site.place(), orBase });
    return relative(site.dir, path);
  }

  function refuseMissing(path: string): never {
    fail(`"${path}" does not exist`, { hint: suggestPath(tree, path) });
  }

  const { real, kind } = tree.locate(root);
  if (kind !== "dir" && tree.kind(root) === undefined) refuseMissing(root);
  const file = addKustomization(real, undefined, options.additions);
  failIfAny(faults);
  return { ...folder, file, files: new Map([...folder.files, ...kustomizations]) };
}

function parseKustomization(tree: Tree, file: string): { document?: Document; value: Mapping } {
  const [document] = splitDocuments({ file, text: tree.text(file) });
  const value = (document && parseDocument(document).value) ?? {};
  return isMapping(value) ? { document, value } : fail("a kustomization has to be a mapping", placeOfField(document));
}

function withAdditions(kustomization: Mapping, additions: Additions | Record<string, string[]>): Mapping {
  const whole = { ...kustomization };
  for (const [field, items] of Object.entries(additions)) {
    if (items === undefined || items.length === 0) continue;
    const [key = field] = findField(kustomization, field)[0]?.path ?? [];
    const present = findField(kustomization, `${field}.*`).map(({ value }) => value);
    // As with `kustomize edit add`, a component that is listed already is not added again.
    put(whole, key as string, [...present, ...new Set(items).difference(new Set(present))]);
  }
  return whole;
}

function resolve(written: string, { dir }: Site): string {
  return (written.startsWith("/") ? undefined : tryResolve(dir, written)) ??
    fail(`"${written}" leads outside the repository`);
}

/** It starts with a dot, so that Kustomize cannot take it for a Git URL. */
function relative(from: string, to: string): string {
  return `./${posix.relative(`/${from}`, `/${to}`)}`;
}

function placeFor(remote: Remote): string {
  return `${REMOTES}/${host.sha256(JSON.stringify(remote)).slice(0, 12)}`;
}
