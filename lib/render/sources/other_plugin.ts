import { textAt } from "../../base/data.ts";
import { NotPreviewable, pathOf, type SourceKind, type SourceRequest } from "./source.ts";

/** A source that another plugin renders. */
export const otherPluginSource: SourceKind = { path: ({ source }) => pathOf(source), inputs: refuse, render: refuse };

function refuse({ source }: SourceRequest): never {
  const name = textAt(source, ["plugin", "name"]);
  throw new NotPreviewable([{ message: name ? `it is rendered by the plugin ${name}` : "it is rendered by a plugin" }]);
}
