// Services, and the addresses behind them.

import { CIDR, HOST_NAME, IP_ADDRESS } from "../text_rules.ts";
import { NAME, PORT, portOrName, QUALIFIED_NAME, SHORT_NAME, STARTS_WITH_LETTER } from "./common.ts";
import type { Field } from "./field.ts";
import {
  always,
  atMostItems,
  between,
  check,
  dependingOn,
  each,
  forbids,
  needsWhen,
  oneOf,
  refuseRepeats,
  type Rules,
  type RulesByKind,
  text,
  unique,
  unlessEmpty,
} from "./rule.ts";

const SOURCE_RANGES_ANNOTATION = "service.beta.kubernetes.io/load-balancer-source-ranges";

const SOURCE_RANGE = text({ ...CIDR, pattern: { test: (range) => CIDR.pattern.test(range.trim()) } });
const ROUTABLE_IP: Rules = [text(IP_ADDRESS), notLocal];
const NAMED_PORTS: Rules = [
  namedIfSeveral,
  each({ name: unlessEmpty(SHORT_NAME), port: PORT, appProtocol: QUALIFIED_NAME }),
];

const NOT_BALANCED = forbids(
  "unless type is LoadBalancer",
  "loadBalancerSourceRanges",
  "loadBalancerClass",
  "allocateLoadBalancerNodePorts",
);
const IN_CLUSTER: Rules = [NOT_BALANCED, needsPorts, trafficFromOutside, {
  ports: each({
    nodePort: unlessEmpty((port) =>
      port.refuse("cannot be set in a Service of type ClusterIP", { rule: "conflicting-fields" })
    ),
  }),
}];
const ON_NODES: Rules = [needsPorts, { clusterIP: notHeadless, ports: oneNodePortEach }];

const SERVICE_SPEC: Rules = [
  {
    ports: [
      NAMED_PORTS,
      unique("name"),
      onePortEach,
      each({ targetPort: unlessEmpty(portOrName) }),
    ],
    clusterIP: clusterIp,
    clusterIPs: [atMostItems(2), each(clusterIp)],
    ipFamilies: [unique(), each(oneOf("IPv4", "IPv6"))],
    externalIPs: each(ROUTABLE_IP),
    loadBalancerSourceRanges: each(SOURCE_RANGE),
    loadBalancerClass: QUALIFIED_NAME,
    trafficDistribution: oneOf("PreferClose", "PreferSameZone", "PreferSameNode"),
  },
  dependingOn("sessionAffinity", {
    ClientIP: { sessionAffinityConfig: { clientIP: { timeoutSeconds: between(1, 86400) } } },
  }),
  dependingOn("type", {
    "": IN_CLUSTER,
    "ClusterIP": IN_CLUSTER,
    "NodePort": [NOT_BALANCED, ON_NODES],
    "LoadBalancer": ON_NODES,
    "ExternalName": [
      NOT_BALANCED,
      forbids("with the type ExternalName", "clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"),
      needsWhen("with the type ExternalName", "externalName"),
      {
        externalName: text({
          ...HOST_NAME,
          pattern: { test: (name) => HOST_NAME.pattern.test(name.replace(/\.$/, "")) },
        }),
      },
    ],
  }),
  firstClusterIp,
  healthCheckPort,
];

const ADDRESSES = each({ ip: ROUTABLE_IP, hostname: unlessEmpty(SHORT_NAME), nodeName: NAME });

export const SERVICES: RulesByKind = {
  "/Service": [always("spec", SERVICE_SPEC), sourceRangesAnnotation, { metadata: { name: STARTS_WITH_LETTER } }],
  "/Endpoints": {
    subsets: each(someAddress, { addresses: ADDRESSES, notReadyAddresses: ADDRESSES, ports: NAMED_PORTS }),
  },
  "discovery.k8s.io/EndpointSlice": [
    {
      ports: [unique("name"), each({ name: unlessEmpty(SHORT_NAME), appProtocol: QUALIFIED_NAME })],
      endpoints: each({ hostname: SHORT_NAME, nodeName: NAME }),
    },
    dependingOn("addressType", {
      IPv4: { endpoints: each({ addresses: each(ROUTABLE_IP) }) },
      IPv6: { endpoints: each({ addresses: each(ROUTABLE_IP) }) },
    }),
  ],
};

function notLocal(address: Field): void {
  if (/^(?:0\.0\.0\.0$|::1?$|127\.|169\.254\.|224\.0\.0\.|fe80:)/i.test(address.text)) {
    address.refuse("cannot be an unspecified, loopback or link-local address");
  }
}

function namedIfSeveral({ items }: Field): void {
  if (items.length > 1) items.forEach(needsWhen("with more than one port", "name"));
}

function onePortEach({ items }: Field): void {
  refuseRepeats(items, "port and protocol", (it) => `${it.at("port").number} ${it.at("protocol").text || "TCP"}`);
}

function oneNodePortEach({ items }: Field): void {
  const withNodePort = items.filter((it) => !it.at("nodePort").isEmpty);
  refuseRepeats(
    withNodePort,
    "nodePort and protocol",
    (it) => `${it.at("nodePort").number} ${it.at("protocol").text || "TCP"}`,
  );
}

function needsPorts(spec: Field): void {
  const isHeadless = spec.at("clusterIP").text === "None" || spec.at("clusterIPs").items.at(0)?.text === "None";
  if (!isHeadless) needsWhen("unless clusterIP is None", "ports")(spec);
}

function clusterIp(address: Field): void {
  if (!address.isEmpty && address.text !== "None") text(IP_ADDRESS)(address);
}

function notHeadless(address: Field): void {
  if (address.text === "None") {
    address.refuse("can be None only with the type ClusterIP", { rule: "conflicting-fields" });
  }
}

function firstClusterIp(spec: Field): void {
  const first = spec.at("clusterIPs").items.at(0);
  const only = spec.at("clusterIP");
  if (first === undefined || first.isEmpty || only.isEmpty) return;
  if (first.text !== only.text) first.conflictWith(only, "must equal clusterIP");
}

function trafficFromOutside(spec: Field): void {
  if (spec.at("externalIPs").isEmpty) {
    forbids("in a Service that is reached only from inside the cluster", "externalTrafficPolicy")(spec);
  }
}

function healthCheckPort(spec: Field): void {
  const port = spec.at("healthCheckNodePort");
  const isChecked = spec.at("type").text === "LoadBalancer" && spec.at("externalTrafficPolicy").text === "Local";
  if (port.isEmpty || isChecked) return;
  port.conflictWith(spec.at("type"), "needs the type LoadBalancer and externalTrafficPolicy: Local");
}

function sourceRangesAnnotation(service: Field): void {
  const ranges = service.at("metadata", "annotations", SOURCE_RANGES_ANNOTATION);
  if (!ranges.isSet || !service.at("spec", "loadBalancerSourceRanges").isEmpty) return;
  const type = service.at("spec", "type");
  if (type.text !== "LoadBalancer") ranges.conflictWith(type, "cannot be set unless spec.type is LoadBalancer");
  else if (ranges.text.trim() && !ranges.text.split(",").every((it) => CIDR.pattern.test(it.trim()))) {
    ranges.refuse("is not a list of ranges of addresses", { hint: CIDR.hint });
  }
}

function someAddress(subset: Field): void {
  if (subset.at("notReadyAddresses").isEmpty) check(subset, needsWhen("in each subset", "addresses"));
}
