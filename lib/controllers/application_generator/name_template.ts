import { fail } from "../../base/fault.ts";
import { suggest } from "../../base/nearest.ts";
import type { Release } from "../../load/release.ts";
import { NAME_PATTERN, NAME_RULE } from "../../manifest/names.ts";
import { placeOf } from "../../manifest/resource.ts";
import { dirOf, nameOf, stemOf } from "../../source/paths.ts";

export type Namer = (release: Release, file: string) => string;

export function compileNameTemplate(template: string, generatorName: string | undefined): Namer {
  const placeholders: Record<string, Namer> = {
    ".release.name": ({ name }) => name,
    ".release.namespace": ({ namespace }) => namespace,
    ".generator.name": () => generatorName!,
    ".path.dir": (_, file) => dirOf(file).replaceAll("/", "-"),
    ".path.dirname": (_, file) => nameOf(dirOf(file)),
    ".path.stem": (_, file) => stemOf(file),
  };
  const parts = template.split(/\{\{([^{}]*)\}\}/).map((written, index): Namer => {
    if (index % 2 === 0) return () => written;
    const part = written.replace(/^-|-$/g, "").trim();
    if (part === ".generator.name" && !generatorName) fail(`${part} is used, but the generator has no metadata.name`);
    if (Object.hasOwn(placeholders, part)) return placeholders[part];
    fail(`applicationNameTemplate cannot use "${part}"`, { hint: suggest(part, Object.keys(placeholders)) });
  });

  return (release, file) => {
    const name = parts.map((part) => part(release, file)).join("");
    if (NAME_PATTERN.test(name)) return name;
    fail(`applicationNameTemplate gives "${name}", which is not a valid name`, {
      ...placeOf(release.resource),
      hint: NAME_RULE,
    });
  };
}
