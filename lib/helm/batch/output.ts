import { cached } from "../../base/data.ts";
import { DIVIDER, OURS, type Slot } from "./chart.ts";

/**
 * Takes the output of a batch apart, into what helm would have printed for the release in each slot. helm prints the
 * files of crds/, then the manifests and then the hooks, and starts each with a comment that names its file.
 */
export function outputsOf(batchOutput: string, chartName: string, slots: readonly Slot[]): string[] {
  const heading = `---\n# Source: ${chartName}/templates/`;
  const [crds, ...documents] = batchOutput.split(heading + OURS).map((text, index) => index === 0 ? text : OURS + text);
  const divider = documents.findIndex((text) => text.startsWith(DIVIDER));

  function bySlot(texts: string[]): Map<Slot, string[]> {
    const found = new Map<Slot, string[]>();
    for (const text of texts) {
      const slash = text.indexOf("/");
      cached(found, text.slice(0, slash), () => []).push(heading, text.slice(slash + 1));
    }
    return found;
  }

  const manifests = bySlot(documents.slice(0, divider));
  const hooks = bySlot(documents.slice(divider + 1));
  return slots.map((slot) => {
    const withoutHooks = [crds, ...manifests.get(slot) ?? []].join("");
    return [withoutTrailingSpace(withoutHooks), "\n", ...hooks.get(slot) ?? []].join("");
  });
}

/** As Go's `strings.TrimSpace` would leave it. JavaScript's idea of a space differs in two characters. */
function withoutTrailingSpace(text: string): string {
  let end = text.length;
  while (end > 0 && /\p{White_Space}/u.test(text[end - 1])) end--;
  return text.slice(0, end);
}
