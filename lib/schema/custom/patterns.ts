// Go's regular expressions, which take linear time. This module is loaded only for a CRD that has one.

import { RE2JS } from "re2js";
import { cached } from "../../base/data.ts";

const compiled = new Map<string, RE2JS | null>();

/** Null for a pattern that Go would not compile either. */
export function compilePattern(pattern: string): RE2JS | null {
  return cached(compiled, pattern, () => {
    try {
      return RE2JS.compile(pattern);
    } catch {
      return null;
    }
  });
}

/** A pattern that does not compile is its CRD's fault, so it takes any text. */
export function matches(pattern: string, text: string): boolean {
  return compilePattern(pattern)?.matcher(text).find() ?? true;
}
