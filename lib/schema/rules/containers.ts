// One container on its own. What relates it to its pod is in pods.ts.

import { LABEL_KEY, OBJECT_NAME, type TextRule } from "../../manifest/names.ts";
import { amountOf } from "../../manifest/quantity.ts";
import { DATA_KEY } from "../text_rules.ts";
import { NAME, PORT, portOrName, relativePath } from "./common.ts";
import type { Field } from "./field.ts";
import { RESOURCES } from "./resources.ts";
import {
  always,
  atMostOneOf,
  between,
  check,
  dependingOn,
  each,
  exactlyOneOf,
  forbids,
  needs,
  needsWhen,
  NOT_NEGATIVE,
  oneOf,
  POSITIVE,
  qualified,
  type Rule,
  type Rules,
  text,
  unique,
  unlessEmpty,
} from "./rule.ts";

const VARIABLE_NAME: TextRule = {
  what: "name",
  pattern: /^[ -<>-~]+$/,
  hint: 'The name of a variable has printable ASCII characters, and no "=".',
};

const HEADER_NAME: TextRule = { what: "header", pattern: /^[-A-Za-z\d]+$/, hint: 'It has letters, digits and "-".' };

/** Unlike any other reference, this one may end in "-". */
const SOURCE_NAME: TextRule = {
  ...OBJECT_NAME,
  pattern: { test: (it) => OBJECT_NAME.pattern.test(it.replace(/.-$/, "a")) },
};

export const USER_ID: Rule = between(0, 2 ** 31 - 1);

/** A reference to a field of the pod, of which a variable and a volume each allow their own. */
export function fieldRef(...fields: string[]): Rules {
  const wholeField = oneOf("metadata.name", "metadata.namespace", "metadata.uid", ...fields);
  return {
    apiVersion: unlessEmpty(oneOf("v1")),
    fieldPath(path) {
      const [, map, key] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(path.text) ?? [];
      if (map === undefined && path.text !== "spec.host") wholeField(path);
      else if (map !== undefined && !LABEL_KEY.pattern.test(map === "labels" ? key : key.toLowerCase())) {
        path.refuse("does not name a valid key", { hint: LABEL_KEY.hint });
      }
    },
  };
}

const AMOUNT_NAME = oneOf(
  ...["limits", "requests"].flatMap((it) => [`${it}.cpu`, `${it}.memory`, `${it}.ephemeral-storage`]),
);
const CPU_DIVISORS = ["1m", "1"];
const BYTE_DIVISORS = ["1", ..."kMGTPE".split("").flatMap((it) => [`1${it}`, `1${it.toUpperCase()}i`])];

export function resourceFieldRef(reference: Field): void {
  const resource = reference.at("resource");
  if (!/^(?:limits|requests)\.hugepages-/.test(resource.text)) AMOUNT_NAME(resource);
  const divisor = amountOf(reference.at("divisor").value);
  const divisors = resource.text.endsWith(".cpu") ? CPU_DIVISORS : BYTE_DIVISORS;
  if (divisor && !divisors.some((it) => amountOf(it) === divisor)) {
    reference.at("divisor").conflictWith(resource, `must be one of ${divisors.join(", ")}`);
  }
}

const KEY_REF: Rules = [needs("name"), { name: NAME, key: text(DATA_KEY) }];

const VARIABLE: Rules = [atMostOneOf("value", "valueFrom"), {
  name: text(VARIABLE_NAME),
  valueFrom: [exactlyOneOf("fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"), {
    fieldRef: fieldRef(
      "spec.nodeName",
      "spec.serviceAccountName",
      "status.hostIP",
      "status.hostIPs",
      "status.podIP",
      "status.podIPs",
    ),
    resourceFieldRef,
    configMapKeyRef: KEY_REF,
    secretKeyRef: KEY_REF,
  }],
}];

const VARIABLE_SOURCE: Rules = [exactlyOneOf("configMapRef", "secretRef"), {
  prefix: unlessEmpty(text(VARIABLE_NAME)),
  configMapRef: [needs("name"), { name: text(SOURCE_NAME) }],
  secretRef: [needs("name"), { name: text(SOURCE_NAME) }],
}];

const ACTIONS: Rules = {
  exec: needs("command"),
  httpGet: [always("port", portOrName), { httpHeaders: each(always("name", text(HEADER_NAME))) }],
  tcpSocket: always("port", portOrName),
  grpc: always("port", PORT),
  sleep: { seconds: NOT_NEGATIVE },
};

const PROBE: Rules = [exactlyOneOf("exec", "httpGet", "tcpSocket", "grpc"), ACTIONS, {
  initialDelaySeconds: NOT_NEGATIVE,
  timeoutSeconds: NOT_NEGATIVE,
  periodSeconds: NOT_NEGATIVE,
  successThreshold: NOT_NEGATIVE,
  failureThreshold: NOT_NEGATIVE,
  terminationGracePeriodSeconds: POSITIVE,
}];

const HOOK: Rules = [exactlyOneOf("exec", "httpGet", "tcpSocket", "sleep"), ACTIONS];

const NO_LOCAL_PROFILE = forbids("unless type is Localhost", "localhostProfile");
const PROFILE: Rule = dependingOn("type", { RuntimeDefault: NO_LOCAL_PROFILE, Unconfined: NO_LOCAL_PROFILE });

/** What the security contexts of pods and of containers have in common. */
export const SECURITY_CONTEXT: Rules = {
  runAsUser: USER_ID,
  runAsGroup: USER_ID,
  seccompProfile: [PROFILE, localSeccompProfile],
  appArmorProfile: [
    PROFILE,
    dependingOn("type", { Localhost: needsWhen("with the type Localhost", "localhostProfile") }),
  ],
};

export const CONTAINER: Rules = [mountsThatPropagate, {
  ports: [unique("name"), each(always("containerPort", PORT), { hostPort: unlessEmpty(PORT) })],
  env: each(VARIABLE),
  envFrom: each(VARIABLE_SOURCE),
  volumeMounts: [
    unique("mountPath"),
    each(atMostOneOf("subPath", "subPathExpr"), recursiveReadOnly, {
      subPath: relativePath,
      subPathExpr: relativePath,
      mountPropagation: oneOf("None", "HostToContainer", "Bidirectional"),
    }),
  ],
  volumeDevices: [unique("name"), unique("devicePath")],
  resources: RESOURCES,
  resizePolicy: [
    unique("resourceName"),
    each(always("resourceName", oneOf("cpu", "memory")), {
      restartPolicy: unlessEmpty(oneOf("NotRequired", "RestartContainer")),
    }),
  ],
  livenessProbe: [PROBE, { successThreshold: between(0, 1) }],
  startupProbe: [PROBE, { successThreshold: between(0, 1) }],
  readinessProbe: [PROBE, forbids("in a readiness probe", "terminationGracePeriodSeconds")],
  lifecycle: { postStart: HOOK, preStop: HOOK },
  securityContext: [SECURITY_CONTEXT, privilegeEscalation],
}];

/** Kubernetes has a feature gate that allows other restart policies. */
export const MAIN_CONTAINER: Rules = qualified(
  { verdict: "unknown" },
  forbids("except in an init container", "restartPolicy"),
);

export function initContainer(container: Field): void {
  if (container.at("restartPolicy").text === "Always") return;
  check(container, [
    { restartPolicy: oneOf("Always") },
    forbids(
      "in an init container without restartPolicy: Always",
      "lifecycle",
      "livenessProbe",
      "readinessProbe",
      "startupProbe",
    ),
  ]);
}

function localSeccompProfile(profile: Field): void {
  const path = profile.at("localhostProfile");
  if (profile.at("type").text !== "Localhost") return;
  if (path.isSet) relativePath(path);
  else path.refuseAsMissing("with the type Localhost");
}

function privilegeEscalation(context: Field): void {
  const escalation = context.at("allowPrivilegeEscalation");
  if (escalation.value !== false) return;
  if (context.at("privileged").value === true) {
    escalation.conflictWith(context, "cannot be false in a privileged container");
  }
  if (context.at("capabilities", "add").items.some((it) => it.text === "CAP_SYS_ADMIN")) {
    escalation.conflictWith(context, "cannot be false with the capability CAP_SYS_ADMIN");
  }
}

function mountsThatPropagate(container: Field): void {
  const privileged = container.at("securityContext", "privileged");
  for (const mount of container.at("volumeMounts").items) {
    const propagation = mount.at("mountPropagation");
    if (propagation.text === "Bidirectional" && privileged.isEmpty) {
      propagation.conflictWith(privileged, "can be Bidirectional only in a privileged container");
    }
  }
}

function recursiveReadOnly(mount: Field): void {
  const mode = mount.at("recursiveReadOnly");
  if (!mode.isSet || mode.text === "Disabled") return;
  oneOf("Disabled", "IfPossible", "Enabled")(mode);
  if (mount.at("readOnly").isEmpty) mode.conflictWith(mount, "needs readOnly: true", { since: "1.31" });
}
