import { cached } from "../../base/data.ts";
import { type Fault, faultsOf } from "../../base/fault.ts";
import { hookOf } from "../../cluster/hooks.ts";
import { identify, scopeAmong } from "../../manifest/identity.ts";
import { placeOf, type Resource } from "../../manifest/resource.ts";
import type { Session } from "../../project/session.ts";
import { defaultNamespace, render } from "../../render/render.ts";
import { Tree } from "../../source/tree.ts";
import type { RenderedMember } from "../render_fleet.ts";
import { describeUnstable, findUnstable, type Unstable } from "../unstable.ts";
import { errors, type Finding, warnings } from "./finding.ts";
import { type Ignored, isIgnored } from "./ignore_differences.ts";
import { readsFromGit, sentFor } from "./path_annotation.ts";

const HINT = "Argo CD would show it as out of sync for ever. Give the chart a fixed value in place of a random one, " +
  "or list the field under the Application's spec.ignoreDifferences.";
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
  const unstable = findUnstable(member.resources, resources);
  if (unstable) return unstable.flatMap((it) => unstableFindings(it, member));
  return errors("unstable", [{ file: invocation.file, message: "two renders give different resources", hint: HINT }]);
}

function unstableFindings({ resource, fields }: Unstable, { unit, application, resources }: RenderedMember): Finding[] {
  const { object } = resource;
  // Argo CD never compares a hook, nor an object that has no name until it is created.
  const identity = hookOf(object) ? undefined : identify(object, scopeAmong(resources), defaultNamespace(unit.loaded!));
  if (!identity) return [];
  const verdicts = Map.groupBy(fields, (field) => isIgnored(application?.object, object, identity, field));
  const { file } = unit.invocation;
  const place = resource.document.source.file === file ? placeOf(resource) : { file };
  const faults = (verdict: Ignored, hint: string): Fault[] =>
    verdicts.has(verdict) ? [{ ...place, message: describeUnstable(resource, verdicts.get(verdict)!), hint }] : [];
  return [
    ...errors("unstable", faults("no", HINT)),
    ...warnings("unstable", faults("maybe", "nyl cannot tell whether the Application's jqPathExpressions cover that.")),
  ];
}

function narrow(tree: Tree, sent: string): Tree {
  if (sent === ".") return tree;
  const trees = cached(narrowed, tree, () => new Map<string, Tree>());
  return cached(trees, sent, () => Tree.of({ ...tree.store, sent }));
}
