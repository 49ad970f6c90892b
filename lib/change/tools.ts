import type { Preview } from "../fleet/preview.ts";
import { toolsOf } from "../fleet/tools.ts";
import type { Tool } from "../report/review.ts";
import type { RootComparison } from "./compare.ts";
import { present } from "./sides.ts";

/** The programs that render either side of the affected Applications. */
export function toolsFor(head: Preview, compared: readonly RootComparison[]): Promise<Tool[]> {
  const affected = compared.flatMap(({ comparisons }) => comparisons).flatMap((it) => it.affected);
  return toolsOf(head, affected.flatMap(present));
}
