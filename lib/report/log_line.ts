import { printable } from "../base/text.ts";

/**
 * One line of text that neither a terminal nor a CI runner takes for a command. Runners obey `##[name]` and
 * `##vso[name]` anywhere in a line, and `::name::` at its start, so those get a backslash.
 */
export function logLine(text: string): string {
  return printable(text).replace(/##(vso)?\[/g, "##$1\\[").replace(/^(\s*)(?=::.*::)/, "$1\\");
}
