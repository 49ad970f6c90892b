// ConfigMaps and Secrets. No message here quotes a value.

import { bytesOf, inKib } from "../size.ts";
import { DATA_KEY } from "../text_rules.ts";
import type { Field } from "./field.ts";
import { always, dependingOn, keys, needsWhen, type Rule, type RulesByKind } from "./rule.ts";

const MOST_DATA = 1024 * 1024;

export const CONFIGURATION: RulesByKind = {
  "/ConfigMap": [{ data: keys(DATA_KEY), binaryData: keys(DATA_KEY) }, oneValueEach, dataFits("data", "binaryData")],
  "/Secret": [
    { data: keys(DATA_KEY), stringData: keys(DATA_KEY) },
    dataFits("stringData", "data"),
    dependingOn("type", {
      "kubernetes.io/tls": [needsKey("tls.crt"), needsKey("tls.key")],
      "kubernetes.io/basic-auth": needsKey("username", "password"),
      "kubernetes.io/ssh-auth": needsKey("ssh-privatekey"),
      "kubernetes.io/dockercfg": needsKey(".dockercfg"),
      "kubernetes.io/dockerconfigjson": needsKey(".dockerconfigjson"),
      "kubernetes.io/service-account-token": always(
        "metadata",
        always("annotations", needsWhen("in a Secret of this type", "kubernetes.io/service-account.name")),
      ),
    }),
  ],
};

function oneValueEach(configMap: Field): void {
  for (const [key, value] of configMap.at("binaryData").entries) {
    if (configMap.at("data", key).isSet) value.refuse("is in data too", { rule: "conflicting-fields" });
  }
}

/** The sum of the values in two fields, of which the second is in base64 and gives way to the first. */
function dataFits(plainField: string, encodedField: string): Rule {
  return (object) => {
    const encoded = object.at(encodedField).entries.map(([key, { text }]) => [key, decodedSize(text)] as const);
    const plain = object.at(plainField).entries.map(([key, { text }]) => [key, bytesOf(text)] as const);
    const size = [...new Map([...encoded, ...plain]).values()].reduce((sum, it) => sum + it, 0);
    if (size <= MOST_DATA) return;
    object.refuse(`holds ${inKib(size)} of data, and may hold 1 MiB`, { rule: "too-large", hint: "Split it up." });
  };
}

function decodedSize(base64: string): number {
  return Math.floor(base64.replace(/[\r\n=]/g, "").length * 3 / 4);
}

/** Any one of the keys will do. */
function needsKey(...names: string[]): Rule {
  return (secret) => {
    if (!names.some((name) => secret.at("data").has(name) || secret.at("stringData").has(name))) {
      secret.at("data", names[0]).refuseAsMissing("in a Secret of this type");
    }
  };
}
