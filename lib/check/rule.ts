// What a rule of `check` is. Each rule has a file in rules/, and `table.ts` lists them all.

import { cached, type FieldPath } from "../base/data.ts";
import type { Fault } from "../base/fault.ts";
import type { Comparison } from "../change/compare.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Member } from "../fleet/member.ts";
import type { MemberResult, Rendered } from "../fleet/member_result.ts";
import type { Preview } from "../fleet/preview.ts";
import type { Renderer } from "../fleet/render.ts";
import type { PathAnnotation } from "../fleet/transfer.ts";
import type { KubeObject } from "../manifest/resource.ts";
import type { Rule as RuleName } from "../project/rules.ts";
import type { Finding, Severity } from "../report/finding.ts";
import type { ApplicationFacts } from "./application_facts.ts";

/** What a rule found. It has the rule's severity, unless it names another. */
export interface Flaw extends Fault, Partial<Pick<Finding, "severity" | "application" | "object">> {
  /** For a flaw in the Application object itself: its field, from which the file and the line are worked out. */
  applicationField?: FieldPath;
}

/** What a rule looks at, by its scope. */
export interface Subjects {
  /** One Application that rendered. Such a rule runs wherever the Application is rendered, on any core. */
  application: ApplicationSubject;
  fleet: FleetSubject;
  /** A fleet at the base and at the head. Such a rule runs only with `--base`. */
  change: Comparison;
  /** The members of every root and profile together. Such a rule runs only if all of them are known. */
  repository: { preview: Preview; fleets: readonly Fleet[]; members: readonly Member[] };
}

export interface ApplicationSubject {
  facts: ApplicationFacts;
  result: MemberResult;
  renderer: Renderer;
  /** The path annotation as it applies to each of the renderer's jobs. */
  annotations: (PathAnnotation | undefined)[];
  /** The folder that Argo CD sends to the sidecar. */
  sent: string;
}

export interface FleetSubject {
  preview: Preview;
  fleet: Fleet;
  /** The members to check. Of Kubernetes' own kinds but CRDs, their objects have only their identity and place. */
  rendered: readonly Rendered[];
  /** CRDs that the clusters have, beyond those that the fleet deploys. */
  definitions: readonly KubeObject[];
  comparison: Comparison | undefined;
}

export interface Rule<Scope extends keyof Subjects> {
  name: RuleName;
  severity: Severity;
  scope: Scope;
  find(subject: Subjects[Scope]): Flaw[] | Promise<Flaw[]>;
}

export type AnyRule = { [Scope in keyof Subjects]: Rule<Scope> }[keyof Subjects];

/** The flaws of one member, each marked with its name. */
export function foundIn({ name }: Member, flaws: readonly Flaw[]): Flaw[] {
  return flaws.map((flaw) => ({ ...flaw, application: name }));
}

/** Makes a function that works out once for each subject what several rules need of it. */
export function sharedByRules<Subject extends object, Value>(
  compute: (subject: Subject) => Value,
): (subject: Subject) => Value {
  const known = new WeakMap<Subject, Value>();
  return (subject) => cached(known, subject, () => compute(subject));
}
