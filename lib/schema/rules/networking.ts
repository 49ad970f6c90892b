// Ingresses and network policies.

import { isCidr, isIpv4, mayBeWithin } from "../addresses.ts";
import { CIDR, HOST_NAME, PORT_NAME } from "../text_rules.ts";
import {
  absolutePath,
  ANY_NAME,
  LABEL_SELECTOR,
  NAME,
  NAMESPACE,
  PORT,
  portOrName,
  SHORT_NAME,
  STARTS_WITH_LETTER,
} from "./common.ts";
import type { Field } from "./field.ts";
import {
  always,
  atMostItems,
  atMostOneOf,
  check,
  dependingOn,
  each,
  exactlyOneOf,
  forbids,
  needs,
  needsWhen,
  oneOf,
  type Rules,
  type RulesByKind,
  text,
  unlessEmpty,
} from "./rule.ts";

const HOST = text({
  ...HOST_NAME,
  pattern: { test: (host) => HOST_NAME.pattern.test(host.replace(/^\*\./, "a.")) },
  hint: `${HOST_NAME.hint} It may start with "*.".`,
});

/** Such as `example.com/controller`. */
const DOMAIN_AND_PATH = text({
  what: "name",
  pattern: {
    test: (name) => /^[^/]+\/[-\w/.~%!$&'()*+,;=:]+$/.test(name) && HOST_NAME.pattern.test(name.split("/")[0]),
  },
  hint: "Write a domain and a path, such as example.com/controller.",
});

const REFERENCE: Rules = [needs("kind", "name"), { apiGroup: NAME, kind: ANY_NAME, name: ANY_NAME }];

const BACKEND: Rules = [exactlyOneOf("service", "resource"), {
  resource: REFERENCE,
  service: [
    needs("name"),
    { name: [SHORT_NAME, STARTS_WITH_LETTER] },
    always("port", exactlyOneOf("name", "number"), {
      name: text(PORT_NAME),
      number: unlessEmpty(PORT),
    }),
  ],
}];

const LITERAL_PATH = always("path", absolutePath, plainPath);

const INGRESS: Rules = [someBackend, {
  ingressClassName: NAME,
  defaultBackend: BACKEND,
  tls: each({ hosts: each(HOST), secretName: unlessEmpty(NAME) }),
  rules: each({
    host: unlessEmpty(HOST, notAnAddress),
    http: {
      paths: each(
        always("backend", BACKEND),
        dependingOn("pathType", {
          Exact: LITERAL_PATH,
          Prefix: LITERAL_PATH,
          ImplementationSpecific: { path: unlessEmpty(absolutePath) },
        }),
      ),
    },
  }),
}];

const PEER: Rules = [somePeer, atMostOneOf("ipBlock", "podSelector"), atMostOneOf("ipBlock", "namespaceSelector"), {
  podSelector: LABEL_SELECTOR,
  namespaceSelector: LABEL_SELECTOR,
  ipBlock: [{ cidr: text(CIDR), except: each(text(CIDR)) }, exceptionsWithin],
}];

const PORTS = each({ port: portOrName, endPort: PORT }, portRange);

export const NETWORKING: RulesByKind = {
  "networking.k8s.io/Ingress": [always("spec", INGRESS), oneClass],
  "networking.k8s.io/IngressClass": always("spec", needs("controller"), {
    controller: DOMAIN_AND_PATH,
    parameters: [
      REFERENCE,
      { scope: oneOf("Cluster", "Namespace"), namespace: NAMESPACE },
      dependingOn("scope", {
        "": forbids("unless scope is Namespace", "namespace"),
        "Cluster": forbids("unless scope is Namespace", "namespace"),
        "Namespace": needsWhen("with the scope Namespace", "namespace"),
      }),
    ],
  }),
  "networking.k8s.io/NetworkPolicy": {
    spec: {
      podSelector: LABEL_SELECTOR,
      policyTypes: [atMostItems(2), each(oneOf("Ingress", "Egress"))],
      ingress: each({ from: each(PEER), ports: PORTS }),
      egress: each({ to: each(PEER), ports: PORTS }),
    },
  },
};

function someBackend(spec: Field): void {
  if (!spec.at("defaultBackend").isSet) check(spec, needsWhen("without a defaultBackend", "rules"));
}

function notAnAddress(host: Field): void {
  if (isIpv4(host.text)) host.refuse("must be a host name, and not an IP address");
}

function plainPath(path: Field): void {
  const [found] = /\/\/|\/\.\.?(?:\/|$)|%2f/i.exec(path.text) ?? [];
  if (found) path.refuse(`cannot have "${found}" in it, unless pathType is ImplementationSpecific`);
}

/** The server compares the two only in a new Ingress. */
function oneClass(ingress: Field): void {
  const annotation = ingress.at("metadata", "annotations", "kubernetes.io/ingress.class");
  const name = ingress.at("spec", "ingressClassName");
  if (!annotation.isSet || !name.isSet || annotation.text === name.text) return;
  annotation.conflictWith(name, "must equal spec.ingressClassName in a new Ingress", { verdict: "doubtful" });
}

function somePeer(peer: Field): void {
  if (!peer.at("podSelector").isSet) exactlyOneOf("podSelector", "namespaceSelector", "ipBlock")(peer);
}

function exceptionsWithin(block: Field): void {
  const range = block.at("cidr");
  for (const exception of block.at("except").items) {
    if (!isCidr(range.text) || !isCidr(exception.text) || mayBeWithin(exception.text, range.text)) continue;
    exception.conflictWith(range, `must be a part of ${range.text}`);
  }
}

function portRange(entry: Field): void {
  const first = entry.at("port");
  const last = entry.at("endPort");
  if (!last.isSet) return;
  if (typeof first.value !== "number") last.conflictWith(first, "needs a port that is a number");
  else if (last.number < first.number) last.conflictWith(first, "cannot be less than port");
}
