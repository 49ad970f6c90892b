import { PLUGIN_ENV } from "../../argocd/plugin.ts";
import { type Mapping, once, valueAt } from "../../base/data.ts";
import type { Fault } from "../../base/fault.ts";
import { lineAt, startsOfLines } from "../../base/text.ts";
import type { Loaded } from "../../load/load.ts";
import type { Resource } from "../../manifest/resource.ts";
import { Context } from "../../project/context.ts";
import { textsOf } from "../../secrets/texts.ts";
import { WAY_OUT } from "../../template/ownership.ts";
import { parseTemplate } from "../../template/parse.ts";

/** A tag that only prints a name, with or without Go's dot in front. */
const NAME_TAG = /^\{\{-?\s*(\$?\.)?([\w.]+)\s*-?\}\}$/;
/** What other tools call the mapping that nyl calls `values`. */
const VALUES_PREFIX = /^(Values|vals?|vars?)\./;
const VARIABLE = /^(?:Env\.)?(?:ARGOCD_ENV_)?(NYL_\w+)$/;

/** Each tag such as `{{ domain }}` or `{{ .Values.domain }}` that is deployed as it is, though nyl has such a value. */
export function bareValues({ context, resources }: Loaded, rendered: Resource[]): Fault[] {
  const { invocation, variables } = context;
  const values = once(() => valuesOf(context));
  const deployed = once(() => rendered.flatMap(({ object }) => [...textsOf(object)].map(([, text]) => text)));

  /** How nyl's own templates write what a tag seems to mean. */
  function meaningOf(tag: string): string | undefined {
    const [, dot, name = ""] = NAME_TAG.exec(tag) ?? [];
    const variable = VARIABLE.exec(name)?.[1];
    if (variable) return Object.hasOwn(variables.env, variable) ? `env.${variable}` : undefined;
    // A Go template's `.password` is its own. A chart that runs `tpl` on its values fills in `.Values.domain` itself.
    if (!name || (dot && !(VALUES_PREFIX.test(name) && deployed().some((text) => text.includes(tag))))) {
      return undefined;
    }
    const paths = [name, name.replace(VALUES_PREFIX, "")];
    const path = paths.find((it) => valueAt(values(), it.split(".")) !== undefined);
    return path && `values.${path}`;
  }

  const withBraces = resources.filter(({ document }) => document.text.includes("{{"));
  return [...new Set(withBraces.map(({ document }) => document.source.file))].flatMap((file) => {
    const text = (file === invocation.file && invocation.text) || invocation.tree.view().text(file);
    const lines = once(() => startsOfLines(text));
    return parseTemplate(text).foreign.flatMap(({ start, end }) => {
      const tag = text.slice(start, end);
      const meaning = meaningOf(tag);
      if (!meaning) return [];
      return [{
        file,
        line: lineAt(lines(), start),
        message: `{{ ${tag.replace(/^\{\{-?|-?\}\}$/g, "").trim()} }} is left as it is, though ${meaning} is set`,
        hint: `To put the value there, write {{ ${meaning} }}.\n${WAY_OUT}`,
      }];
    });
  });
}

/** What a lint reads is no input of the Application, so it has a context of its own that may read any file. */
function valuesOf({ session, invocation }: Context): Mapping {
  const { [PLUGIN_ENV.inputs]: _, ...pluginEnv } = invocation.pluginEnv;
  try {
    return new Context(session, { ...invocation, pluginEnv }).values();
  } catch {
    // A release that reads no value renders whatever state nyl.toml is in.
    return {};
  }
}
