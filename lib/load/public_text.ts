import { cached, once } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import type { Source } from "../manifest/document.ts";
import type { Resource } from "../manifest/resource.ts";
import type { Context } from "../project/context.ts";
import { keepDerivedSecret } from "../project/secrets.ts";
import { load } from "./load.ts";

/** Some output as it would be without secrets. Each function does its work once. */
interface Twin {
  text(): Promise<string>;
  /** Keeps as secret what the real output has and this one lacks. */
  compare(): Promise<void>;
}

/** For each render, by the real output. */
const twins = new WeakMap<Context, Map<Source, Twin>>();

/** Says how to make some output of a render again, this time without secrets. */
export function setPublicTwin(source: Source, context: Context, make: () => Promise<string>): void {
  if (!source.secret) return;
  const text = once(make);
  // If it cannot be made, all of the output counts as secret.
  const compare = once(async () => keepDerivedSecret(source.text, await text().catch(() => ""), context.session));
  cached(twins, context, () => new Map()).set(source, { text, compare });
}

/**
 * Learns what was made of secrets in one output, or in all of a render's so far. That takes another run of the program,
 * so it is put off until nyl acts on the output or may have to quote it.
 */
export async function keepDerivedSecrets(context: Context, only?: Source): Promise<void> {
  const known = twins.get(context);
  for (const twin of only ? [known?.get(only)] : known?.values() ?? []) await twin?.compare();
}

/**
 * The text that a resource came from, with placeholders for its secrets. What stands in that is no secret, even if
 * it equals one, as a database's user and its chart often do.
 */
export async function publicText({ document: { source } }: Resource, context: Context): Promise<string> {
  if (!source.secret) return source.text;
  const twin = twins.get(context)?.get(source);
  if (twin) return await twin.text();
  const { resources } = load(context.withoutSecrets());
  return resources.map(({ document }) => document.text).join("\n");
}

/** For those fields of a resource that end up in a program's arguments, a request or a vendored file. */
export async function refuseSecretsIn(
  resource: Resource,
  context: Context,
  fields: Record<string, string | undefined>,
): Promise<void> {
  if (!resource.document.source.secret) return;
  for (const [field, value] of Object.entries(fields)) {
    const held = [...context.session.decrypted].filter((secret) => value?.includes(secret));
    if (held.length === 0) continue;
    const text = await publicText(resource, context);
    if (held.every((secret) => text.includes(secret))) continue;
    fail(`the ${field} holds a secret, which other processes or files would then show`, {
      hint: "Use secrets in values only.",
    });
  }
}
