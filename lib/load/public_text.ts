import { fail } from "../base/fault.ts";
import { Context } from "../project/context.ts";
import { load } from "./load.ts";

/** A release's text with placeholders for its secrets. What stands in it is no secret, even if it equals one. */
export function publicText({ session, invocation }: Context): string {
  const { resources, release } = load(new Context({ ...session, decrypt: false }, invocation));
  return [...resources, ...release ? [release.resource] : []].map(({ document }) => document.text).join("\n");
}

/** For fields that end up in a program's arguments, a request or a vendored file. */
export function refuseSecretsIn(context: Context, fields: Record<string, string | undefined>): void {
  if (!context.holdsSecrets) return;
  for (const [field, value] of Object.entries(fields)) {
    const held = [...context.session.decrypted].filter((secret) => value?.includes(secret));
    if (held.length === 0) continue;
    const text = publicText(context);
    if (held.every((secret) => text.includes(secret))) continue;
    fail(`the ${field} holds a secret, which other processes or files would then show`, {
      hint: "Use secrets in values only.",
    });
  }
}
