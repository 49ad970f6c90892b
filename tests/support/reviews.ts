// Reviews made from objects alone, for tests of what a report says of them.

import { identify, scopeAmong } from "../../lib/manifest/identity.ts";
import { compareObjects } from "../../lib/report/compare.ts";
import { formatReview } from "../../lib/report/format.ts";

const scope = scopeAmong([]);

export const identityOf = (object) => identify(object, scope, "shop");

/** The section of an Application whose objects go from `base` to `head`. `decorate` adds fields to each change. */
export function section(title, base, head, { decorate = () => ({}), ...fields } = {}) {
  const placed = (objects) => objects.map((object) => ({ object, identity: identityOf(object) }));
  const changes = compareObjects(placed(base), placed(head)).map((change) => ({ ...change, ...decorate(change) }));
  return { title, status: "changed", notes: [], changes, ...fields };
}

export const report = (sections, title) => ({ title, sections, warnings: [] });

export const reviewOf = (...sections) => ({ reports: [report(sections)] });

export const formatted = (review, format = "text", style = {}) =>
  formatReview(review, { format, summary: false, color: false, maxBytes: 65_000, ...style });

export const object = (kind, name, fields = {}, apiVersion = "v1") => ({
  apiVersion,
  kind,
  ...fields,
  metadata: { name, ...fields.metadata },
});

export const workload = (name, pod, metadata) =>
  object("Deployment", name, { metadata, spec: { template: { spec: pod } } }, "apps/v1");
