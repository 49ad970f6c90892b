// CustomResourceDefinitions. The rules for their schemas are in structural.ts.

import { NAME } from "./common.ts";
import type { Field } from "./field.ts";
import {
  always,
  check,
  dependingOn,
  each,
  forbids,
  needs,
  needsWhen,
  oneOf,
  type Rules,
  type RulesByKind,
  text,
  unique,
  unlessEmpty,
} from "./rule.ts";
import { rootSchema } from "./structural.ts";
import { CLIENT_CONFIG, REVIEW_VERSIONS, VERSION_NAME } from "./webhooks.ts";

const APPROVAL = "api-approved.kubernetes.io";

const KIND = text({ what: "kind", pattern: /^[a-z](?:[-a-z\d]{0,61}[a-z\d])?$/i, hint: "Write one such as CronTab." });

function pathUnder(...fields: string[]): Rules {
  const starts = fields.map((field) => `.${field}`);
  return (path) => {
    if (!starts.some((start) => path.text.startsWith(start))) path.refuse(`must start with "${starts.join('" or "')}"`);
  };
}

const VERSION: Rules = [always("schema", needs("openAPIV3Schema")), warningIfDeprecated, {
  name: VERSION_NAME,
  schema: { openAPIV3Schema: rootSchema },
  additionalPrinterColumns: each({
    type: oneOf("integer", "number", "string", "boolean", "date"),
    format: unlessEmpty(oneOf("int32", "int64", "float", "double", "byte", "date", "date-time", "password")),
    jsonPath: pathUnder(""),
  }),
  subresources: {
    scale: {
      specReplicasPath: pathUnder("spec."),
      statusReplicasPath: pathUnder("status."),
      labelSelectorPath: unlessEmpty(pathUnder("spec.", "status.")),
    },
  },
}];

export const DEFINITIONS: RulesByKind = {
  "apiextensions.k8s.io/CustomResourceDefinition": [namedAfterPlural, approvedIfProtected, {
    spec: {
      group: [NAME, hasDot],
      scope: oneOf("Namespaced", "Cluster"),
      names: [listKindDiffers, {
        plural: VERSION_NAME,
        singular: unlessEmpty(VERSION_NAME),
        kind: KIND,
        listKind: unlessEmpty(KIND),
        shortNames: each(VERSION_NAME),
        categories: each(VERSION_NAME),
      }],
      versions: [unique("name"), oneStored, each(VERSION)],
      preserveUnknownFields: unlessEmpty((it) => it.refuse("cannot be true in a new CRD", { verdict: "doubtful" })),
      conversion: [
        { strategy: oneOf("None", "Webhook") },
        dependingOn("strategy", {
          None: { webhook: forbids("unless strategy is Webhook", "clientConfig", "conversionReviewVersions") },
          Webhook: always(
            "webhook",
            needsWhen("with the strategy Webhook", "clientConfig", "conversionReviewVersions"),
            {
              clientConfig: CLIENT_CONFIG,
              conversionReviewVersions: REVIEW_VERSIONS,
            },
          ),
        }),
      ],
    },
  }],
};

function namedAfterPlural(crd: Field): void {
  const name = crd.at("metadata", "name");
  const wanted = `${crd.at("spec", "names", "plural").text}.${crd.at("spec", "group").text}`;
  if (name.text !== wanted) {
    name.conflictWith(crd.at("spec", "names"), `must be ${wanted}, after the plural and the group`);
  }
}

function approvedIfProtected(crd: Field): void {
  if (!/(?:^|\.)(?:k8s|kubernetes)\.io$/.test(crd.at("spec", "group").text)) return;
  const approval = crd.at("metadata", "annotations", APPROVAL);
  if (approval.isEmpty) approval.refuseAsMissing("in one of Kubernetes' own groups");
  else if (!/^unapproved|^[a-z][-+.a-z\d]*:\/\/./i.test(approval.text)) {
    approval.refuse('must be a URL, or start with "unapproved"');
  }
}

function hasDot(group: Field): void {
  if (!group.text.includes(".")) group.refuse("must have a dot in it, as example.com does");
}

function listKindDiffers(names: Field): void {
  if (names.at("listKind").text === names.at("kind").text) {
    names.at("listKind").conflictWith(names, "must differ from kind");
  }
}

function oneStored(versions: Field): void {
  const { length } = versions.items.filter((version) => version.at("storage").value === true);
  if (length !== 1) {
    versions.refuse(`must have exactly one with storage: true, and has ${length}`, { rule: "conflicting-fields" });
  }
}

function warningIfDeprecated(version: Field): void {
  if (version.at("deprecated").isEmpty) {
    check(version, forbids("unless the version is deprecated", "deprecationWarning"));
  }
}
