// The values of `format` that CRDs commonly have. Where in doubt, a rule here takes more than the server does.

import type { TextRule } from "../../manifest/names.ts";
import { isIpv4, isIpv6 } from "../addresses.ts";
import { BASE64, CIDR, IP_ADDRESS, TIME } from "../text_rules.ts";

const FORMATS = new Map<string, TextRule>(Object.entries({
  byte: { ...BASE64, hint: "Encode it." },
  cidr: CIDR,
  date: { what: "date", pattern: /^\d{4}-\d\d-\d\d$/, hint: "Write one such as 2026-01-31." },
  datetime: { ...TIME, pattern: /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:.\d+)?(?:Z|[-+]\d\d:\d\d)/i },
  duration: { what: "duration", pattern: /^[-+]?0$|\d\.?\s*[a-zµμ]/i, hint: "Write one such as 90s or 1h30m." },
  // The server tells the two families apart by a dot or a colon, and an address in IPv6 may have both.
  ipv4: { ...IP_ADDRESS, pattern: { test: (text: string) => isIpv4(text) || (isIpv6(text) && text.includes(".")) } },
  ipv6: { ...IP_ADDRESS, pattern: { test: isIpv6 } },
  uri: { what: "URI", pattern: /^(?:\/|\*$|[a-z][-+.a-z\d]*:)/i, hint: "Write one such as https://example.com/a." },
  uuid: { what: "UUID", pattern: /^[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}$/i, hint: "A UUID has 32 hex digits." },
}));

export function formatRule(format: string): TextRule | undefined {
  return FORMATS.get(format.replaceAll("-", ""));
}
