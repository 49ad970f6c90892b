import { Failure } from "../base/fault.ts";
import type { Resource } from "../manifest/resource.ts";
import { formsOf } from "../project/secrets.ts";
import { render, type Rendered } from "../render/render.ts";
import { textsOf } from "./secret_fields.ts";

/** A server may quote only a part of a value. Shorter words would be hidden in ordinary text too. */
const WORD = /[\p{L}\p{N}]{6,}/gu;
const FREE_KEYS = /\/(data|stringData|binaryData|labels|annotations)$/;

/**
 * The keys and values that a template or chart made out of secrets, in whatever way: those that a second render, with
 * placeholders, does not have. They are kept out of all later messages.
 */
export async function hideDerivedSecrets(real: Rendered): Promise<Set<string>> {
  const { session, invocation } = real.context;
  const open = await render({ ...session, decrypt: false }, invocation).then(
    ({ resources }) => textsIn(resources),
    (error) => {
      if (!(error instanceof Failure)) throw error;
      session.log.info("Masking all that the release's files do not spell out, as it does not render without secrets");
      return spelledOut(real);
    },
  );
  const derived = textsIn(real.resources).difference(open).difference(new Set(["", "true", "false", "null"]));
  const openText = [...open].join("\n");
  for (const text of derived) {
    const parts = [...formsOf(text), ...text.match(WORD) ?? []];
    for (const part of parts) if (!openText.includes(part)) session.log.hide(part);
  }
  return derived;
}

function textsIn(resources: readonly Resource[]): Set<string> {
  return new Set(resources.flatMap(({ object }) => [...textsOf(object)].map(([, text]) => text)));
}

/** What is known to be no secret without a second render: types, the names of fields, and the files' own words. */
function spelledOut({ resources, context }: Rendered): Set<string> {
  const { file, text = context.tree.text(file) } = context.invocation;
  const files = new Set(resources.map(({ document }) => document.source.file)).difference(new Set([file]));
  const written = [
    text,
    ...[...files].filter((it) => context.tree.kind(it) === "file").map((it) => context.tree.text(it)),
  ];
  const open = new Set(written.flatMap((it) => it.split(/:?[\s"',[\]{}]+/)));
  for (const { object } of resources) {
    open.add(object.apiVersion).add(object.kind);
    for (const [path, key, isKey] of textsOf(object)) {
      if (isKey && /^[a-z][a-zA-Z]*$/.test(key) && !FREE_KEYS.test(path)) open.add(key);
    }
  }
  return open;
}
