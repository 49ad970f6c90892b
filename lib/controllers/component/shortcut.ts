import type { ChartFields } from "../helm_chart/request.ts";

/** Reads `<repository>[#<name>][@<version>]`; undefined if `kind` is not a shortcut. */
export function parseShortcut(kind: string): ChartFields | undefined {
  if (!/^(https?:\/\/|oci:\/\/|git\+)/.test(kind)) return undefined;
  const hash = kind.lastIndexOf("#");
  // An @ before the repository's path ends a user's name, as in git@host:path.
  const origin = /^(git\+([^/:]*:\/\/[^/]*|[^/:]*)|\w+:\/\/[^/]*\/)/.exec(kind)?.[0] ?? "";
  const at = kind.lastIndexOf("@");
  const end = at > hash && (hash !== -1 || at >= origin.length) ? at : kind.length;
  return {
    repository: kind.slice(0, hash === -1 ? end : hash),
    name: hash === -1 ? undefined : kind.slice(hash + 1, end) || undefined,
    version: kind.slice(end + 1) || undefined,
  };
}
