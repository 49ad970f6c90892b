// Reads and writes the `[[preview.root]]` tables of the top nyl.toml.

import { stringify } from "smol-toml";
import { fail, mapAllAsync } from "../../base/fault.ts";
import { readProjectFile } from "../../project/project.ts";
import type { RootTable } from "../../project/preview_tables.ts";
import { PROJECT_FILE } from "../../project/project_file.ts";
import { parseSamples, type SamplesFile } from "../../project/samples.ts";
import { parseEnvFile } from "../../project/variables.ts";
import { resolvePath } from "../../repository/paths.ts";
import { suggestPath } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import { parseClusterSecrets } from "../cluster_secrets.ts";
import { otherRepository } from "../other_repository.ts";
import type { Preview } from "../preview.ts";
import { type EnvFile, filesOfRoot, type RootConfig } from "../root_config.ts";
import { nameOfTarget, targetAt } from "./targets.ts";

const PLACE = { file: PROJECT_FILE };

/** The roots that nyl.toml names, if it names any. `pluginEnv` is from the command line. */
export async function declaredRoots(preview: Preview, pluginEnv: Record<string, string>): Promise<RootConfig[]> {
  const view = preview.tree.view();
  const tables = view.kind(PROJECT_FILE) === "file" ? readProjectFile(view, PROJECT_FILE).roots : [];
  const roots = await mapAllAsync(tables, (table) => rootOfTable(preview, table, pluginEnv), () => PLACE);
  for (const [name, { length }] of Map.groupBy(roots, (root) => root.name)) {
    if (length > 1) {
      fail(`two [[preview.root]] tables have the name "${name}"`, { ...PLACE, hint: "Give each its own." });
    }
  }
  return roots;
}

async function rootOfTable(preview: Preview, table: RootTable, pluginEnv: Record<string, string>): Promise<RootConfig> {
  const { repository, revision, env_file: envFile } = table;
  const elsewhere = repository === undefined ? undefined : await otherRepository(preview, repository, revision);
  const files = filesOfRoot(preview.tree, { elsewhere });
  const path = existingPath(files, "path", table.path);
  const valueFiles = table.values.map((written) => {
    const inChart = resolvePath(path, written);
    return files.kind(inChart) === "file" ? inChart : existingPath(files, "values", written);
  });
  const target = targetAt(files, path, valueFiles, table.recurse);
  if (valueFiles.length > 0 && target.kind !== "chart") {
    fail(`a [[preview.root]] has values, but "${path}" is no chart`);
  }

  const view = preview.tree.view();
  const name = table.name ?? nameOfTarget(target);
  const clusterSecrets = table.clusters.map((file) => existingPath(view, "clusters", file))
    .flatMap((file) => parseClusterSecrets(view.text(file), file));
  const variables = envFile === undefined
    ? undefined
    : readEnvFile(view, existingPath(view, "env_file", envFile), name);
  return {
    name,
    target,
    isArgument: false,
    isDiscovered: false,
    elsewhere,
    pluginEnv,
    envFile: variables,
    clusterSecrets,
    samples: table.samples === undefined ? undefined : readSamples(view, existingPath(view, "samples", table.samples)),
  };
}

function existingPath(view: Tree, key: string, written: string): string {
  const path = resolvePath(".", written);
  if (view.kind(path) !== undefined) return path;
  fail(`a [[preview.root]] has the ${key} "${written}", which does not exist`, { hint: suggestPath(view, path) });
}

function readSamples(view: Tree, path: string): SamplesFile {
  return parseSamples(view.text(path), path);
}

function readEnvFile(view: Tree, path: string, cluster: string): EnvFile {
  return { cluster, path, variables: parseEnvFile(view.text(path), path) };
}

/** The table that names a root. */
export function formatRootTable({ name, target, elsewhere, envFile, clusterSecrets, samples }: RootConfig): string {
  const clusters = [...new Set(clusterSecrets.map(({ document }) => document.source.file))];
  const table: Partial<RootTable> = {
    name: name ?? nameOfTarget(target),
    path: target.path,
    recurse: target.kind === "folder" && !target.recurse ? false : undefined,
    values: target.kind === "chart" && target.valueFiles.length > 0 ? [...target.valueFiles] : undefined,
    env_file: envFile?.path,
    clusters: clusters.length > 0 ? clusters : undefined,
    samples: samples?.file,
    repository: elsewhere?.url,
    revision: elsewhere?.revision === "HEAD" ? undefined : elsewhere?.revision,
  };
  return `[[preview.root]]\n${stringify(table).trimEnd()}\n`;
}
