import { outOfBoundsAmong, outOfBoundsLinks } from "../argocd/symbolic_links.ts";
import type { Fault } from "../base/fault.ts";
import { mindsLinks } from "../fleet/symbolic_links.ts";
import type { Compared, Side } from "./compare.ts";

/** The links with which a change stops Argo CD from rendering the repository, since they are new or newly forbidden. */
export function newOutOfBoundsLinks({ head: { tree }, roots, changed }: Compared): Fault[] {
  const minds = ({ fleet, preview }: Side): boolean => fleet.members.some((member) => mindsLinks(member, preview));
  const minding = roots.flatMap(({ comparisons }) => comparisons).filter(({ head }) => minds(head));
  if (minding.length === 0) return [];
  if (!minding.every(({ base }) => minds(base))) return outOfBoundsLinks(tree.view());
  return outOfBoundsAmong(changed.filter((path) => tree.store.kind(path) === "link"), tree);
}
