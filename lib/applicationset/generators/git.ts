import { type Installation, isOn } from "../../argocd/installation.ts";
import { SETTING } from "../../argocd/setting_keys.ts";
import { isMapping, type Mapping } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { dirOf, nameOf } from "../../repository/paths.ts";
import type { Tree } from "../../repository/tree.ts";
import { fromJsonValue } from "../go_template/values.ts";
import { normalizeName } from "../normalize_name.ts";
import { flatten } from "../parameters.ts";
import { readYaml } from "../read_yaml.ts";
import type { GitGenerator } from "../schema.ts";
import type { Parameters, Substitution } from "../substitution.ts";
import { matchingDirectories, matchingFiles } from "./git_paths.ts";
import { elementsIn } from "./list.ts";

/** A generator with both `directories` and `files` uses only the first. */
export function gitParameters(
  { directories, files, pathParamPrefix }: GitGenerator,
  tree: Tree,
  installation: Installation,
  { goTemplate, budget }: Substitution,
): Parameters[] {
  if (directories.length > 0) {
    return matchingDirectories(tree, directories, isOn(installation, SETTING.hiddenDirectories))
      .map((dir) => pathParameters(dir, undefined, pathParamPrefix, goTemplate));
  }
  if (files.length === 0) fail("a git generator needs directories or files");
  return matchingFiles(tree, files, isOn(installation, SETTING.newGitFileGlobbing)).flatMap((file) =>
    elementsOfFile(tree, file).map((element) => {
      budget.spendOnWhole(element);
      const content = fromJsonValue(element) as Mapping;
      const path = pathParameters(dirOf(file), nameOf(file), pathParamPrefix, goTemplate);
      return { ...goTemplate ? content : flatten(content), ...path };
    })
  );
}

/** A file holds the parameters of one Application, or a list of several. An empty file stands for one too. */
function elementsOfFile(tree: Tree, file: string): Mapping[] {
  return tree.remember(`parameters in ${file}`, (tree) => {
    const value = readYaml(tree.text(file), file) ?? {};
    return isMapping(value) ? [value] : elementsIn(value, file);
  });
}

function pathParameters(dir: string, filename: string | undefined, prefix: string, goTemplate: boolean): Parameters {
  const segments = dir.split("/");
  const names = {
    basename: nameOf(dir),
    basenameNormalized: normalizeName(nameOf(dir)),
    ...filename !== undefined && { filename, filenameNormalized: normalizeName(filename) },
  };
  if (goTemplate) {
    const path = { path: dir, ...names, segments };
    return prefix ? { [prefix]: { path } } : { path };
  }
  const key = prefix ? `${prefix}.path` : "path";
  return Object.fromEntries([
    [key, dir],
    ...Object.entries(names).map(([name, value]) => [`${key}.${name}`, value]),
    ...segments.map((segment, index) => [`${key}[${index}]`, segment]),
  ]);
}
