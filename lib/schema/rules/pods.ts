// Pods, and the templates of pods in other kinds.

import { didYouMean } from "../../base/nearest.ts";
import type { TextRule } from "../../manifest/names.ts";
import { quoted } from "../fields.ts";
import { likelyNames } from "../likely_names.ts";
import { HOST_NAME, IP_ADDRESS } from "../text_rules.ts";
import { NAME, QUALIFIED_NAME, SHORT_NAME } from "./common.ts";
import { CONTAINER, initContainer, MAIN_CONTAINER, SECURITY_CONTEXT, USER_ID } from "./containers.ts";
import type { Field } from "./field.ts";
import { AMOUNTS } from "./resources.ts";
import {
  always,
  atMostItems,
  atMostOneOf,
  between,
  check,
  dependingOn,
  each,
  exactlyOneOf,
  forbids,
  needs,
  needsWhen,
  oneOf,
  qualified,
  refuseRepeats,
  type Rules,
  type RulesByKind,
  text,
  unique,
  unlessEmpty,
} from "./rule.ts";
import { SCHEDULING } from "./scheduling.ts";
import { VOLUME } from "./volumes.ts";

const SEARCH_DOMAIN: TextRule = { ...HOST_NAME, pattern: /^(?:\.|[_a-z\d][-._a-z\d]*)$/ };

const SYSCTL_NAME: TextRule = {
  what: "name of a sysctl",
  pattern: /^[a-z\d](?:[-_./a-z\d]*[a-z\d])?$/,
  hint: "Write one such as net.core.somaxconn.",
};

const POD_SPEC: Rules = [
  SCHEDULING,
  {
    containers: each(CONTAINER, MAIN_CONTAINER),
    initContainers: each(CONTAINER, initContainer),
    volumes: [unique("name"), each(VOLUME)],
    activeDeadlineSeconds: between(1, 2 ** 31 - 1),
    serviceAccountName: unlessEmpty(NAME),
    hostname: unlessEmpty(SHORT_NAME),
    subdomain: unlessEmpty(SHORT_NAME),
    hostAliases: each({ ip: text(IP_ADDRESS), hostnames: each(text(HOST_NAME)) }),
    dnsConfig: {
      nameservers: [atMostItems(3), each(text(IP_ADDRESS))],
      searches: [atMostItems(32), each(text(SEARCH_DOMAIN))],
      options: each(needs("name")),
    },
    readinessGates: each({ conditionType: QUALIFIED_NAME }),
    resourceClaims: [unique("name"), each(exactlyOneOf("resourceClaimName", "resourceClaimTemplateName"))],
    overhead: AMOUNTS,
    os: { name: oneOf("linux", "windows") },
    securityContext: [SECURITY_CONTEXT, {
      fsGroup: USER_ID,
      supplementalGroups: each(USER_ID),
      sysctls: [unique("name"), each({ name: text(SYSCTL_NAME) })],
      seLinuxChangePolicy: oneOf("Recursive", "MountOption"),
    }],
  },
  forbids("except through kubectl debug", "ephemeralContainers"),
  atMostOneOf("hostPID", "shareProcessNamespace"),
  dependingOn("dnsPolicy", { None: always("dnsConfig", needsWhen("with dnsPolicy: None", "nameservers")) }),
  (spec) => refuseRepeats(containersOf(spec), "name", (container) => container.at("name").text),
  oldServiceAccount,
  hostPorts,
  userNamespace,
  gracePeriodOfHooks,
];

/** `claims` names the volumes that the pod's controller adds. */
export function checkPodTemplate(template: Field, claims: readonly string[] = []): void {
  check(template.at("spec"), POD_SPEC);
  checkMounts(template.at("spec"), claims);
}

export const PODS: RulesByKind = {
  "/Pod": {
    spec: [
      POD_SPEC,
      { containers: each({ image: noSpaceAround }), initContainers: each({ image: noSpaceAround }) },
      qualified({ verdict: "doubtful", hint: "Add the volume, unless a webhook does." }, checkMounts),
    ],
  },
  "/PodTemplate": { template: checkPodTemplate },
};

function containersOf(spec: Field): Field[] {
  return [...spec.at("containers").items, ...spec.at("initContainers").items];
}

function checkMounts(spec: Field, claims: readonly string[] = []): void {
  const volumes = spec.at("volumes");
  const names = new Set([...claims, ...volumes.items.map((volume) => volume.at("name").text)]);
  for (const container of containersOf(spec)) {
    for (const mount of [...container.at("volumeMounts").items, ...container.at("volumeDevices").items]) {
      const name = mount.at("name");
      if (names.has(name.text)) continue;
      const hint = didYouMean(name.text, likelyNames(name.text, names));
      name.conflictWith(volumes, `names no volume of the pod: ${quoted(name.text) ?? "it is too long"}`, { hint });
    }
  }
}

/** `serviceAccount` counts only in place of `serviceAccountName`. */
function oldServiceAccount(spec: Field): void {
  if (spec.at("serviceAccountName").isEmpty) check(spec, { serviceAccount: unlessEmpty(NAME) });
}

function hostPorts(spec: Field): void {
  const ports = spec.at("containers").items.flatMap((container) => container.at("ports").items);
  const isOnHost = spec.at("hostNetwork").value === true;
  refuseRepeats(ports, "hostPort", (port) => {
    const number = port.at("hostPort").number;
    return number === 0 ? "" : `${port.at("hostIP").text} ${port.at("protocol").text || "TCP"} ${number}`;
  });
  for (const port of isOnHost ? ports : []) {
    const hostPort = port.at("hostPort");
    if (hostPort.isEmpty || hostPort.number === port.at("containerPort").number) continue;
    hostPort.conflictWith(port, "must equal containerPort in a pod with hostNetwork");
  }
}

function userNamespace(spec: Field): void {
  if (spec.at("hostUsers").value === false) {
    for (const name of spec.given(["hostNetwork", "hostPID", "hostIPC"])) {
      spec.at(name).conflictWith(spec.at("hostUsers"), "cannot be true with hostUsers: false", {
        since: "1.33",
        verdict: "unknown",
      });
    }
    return;
  }
  for (const container of containersOf(spec)) {
    const mount = container.at("securityContext", "procMount");
    if (mount.text === "Unmasked") {
      mount.conflictWith(spec.at("hostUsers"), "can be Unmasked only with hostUsers: false", { since: "1.33" });
    }
  }
}

function gracePeriodOfHooks(spec: Field): void {
  const period = spec.at("terminationGracePeriodSeconds");
  const seconds = period.isSet ? Math.max(period.number, 1) : 30;
  for (const container of containersOf(spec)) {
    for (const [, hook] of container.at("lifecycle").entries) {
      const sleep = hook.at("sleep", "seconds");
      if (sleep.number > seconds) sleep.conflictWith(period, `is more than the pod's grace period of ${seconds}`);
    }
  }
}

function noSpaceAround(image: Field): void {
  if (image.text !== image.text.trim()) image.refuse("cannot start or end with a space");
}
