import { toolsOf } from "../fleet/tools.ts";
import type { Tool } from "../report/review.ts";
import type { Compared } from "./compare.ts";
import { present } from "./sides.ts";

/** The programs that render either side of the affected Applications. */
export function toolsFor({ head, roots }: Compared): Promise<Tool[]> {
  const affected = roots.flatMap(({ comparisons }) => comparisons).flatMap((it) => it.affected);
  return toolsOf(head, affected.flatMap(present));
}
