import { cached } from "../../base/data.ts";
import { type Fault, faultsOf } from "../../base/fault.ts";
import { differingFields } from "../../manifest/fields.ts";
import { metadataText, placeOf, type Resource } from "../../manifest/resource.ts";
import type { Session } from "../../project/session.ts";
import { render } from "../../render/render.ts";
import { Tree } from "../../source/tree.ts";
import type { RenderedMember } from "../render_fleet.ts";
import { errors, type Finding } from "./finding.ts";
import { readsFromGit, sentFor } from "./path_annotation.ts";

const FIELDS_SHOWN = 3;
const narrowed = new WeakMap<Tree, Map<string, Tree>>();

/** Renders a member again, from only what the sidecar would see, and reports what is not as it was. */
export async function renderAgain(member: RenderedMember, session: Session): Promise<Finding[]> {
  const { invocation } = member.unit;
  const sent = readsFromGit(member) ? "." : sentFor(member);
  let resources: Resource[];
  try {
    ({ resources } = await render(session, { ...invocation, tree: narrow(invocation.tree, sent) }));
  } catch (error) {
    return errors(sent === "." ? "render" : "not-sent", faultsOf(error, { file: invocation.file }));
  }
  const hint = "Argo CD would show it as out of sync for ever. Give the chart a fixed value in place of a random one.";
  if (resources.length !== member.resources.length) {
    return errors("unstable", [{ file: invocation.file, message: "two renders give different resources", hint }]);
  }
  return errors(
    "unstable",
    member.resources.flatMap((first, index) => unstable(first, resources[index], member, hint)),
  );
}

function unstable(first: Resource, second: Resource, { unit }: RenderedMember, hint: string): Fault[] {
  if (first.verbatim && second.verbatim && first.document.text === second.document.text) return [];
  const fields = differingFields(first.object, second.object, "");
  if (fields.length === 0) return [];
  const { file } = unit.invocation;
  const what = `${first.object.kind} ${metadataText(first.object, "name") ?? ""}`;
  const list = fields.slice(0, FIELDS_SHOWN).join(", ") + (fields.length > FIELDS_SHOWN ? ", ..." : "");
  const place = first.document.source.file === file ? placeOf(first) : { file };
  return [{ ...place, message: `${what} changes on each render, in ${list}`, hint }];
}

function narrow(tree: Tree, sent: string): Tree {
  if (sent === ".") return tree;
  const trees = cached(narrowed, tree, () => new Map<string, Tree>());
  return cached(trees, sent, () => Tree.of({ ...tree.store, sent }));
}
