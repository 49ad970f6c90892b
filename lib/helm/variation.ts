/** What may make a chart print something else from the same values. */
export interface Variation {
  random: boolean;
  clock: boolean;
}

/**
 * Sprig's functions that draw random numbers, for a text, a key, a salt or an order. As part of a name or a path, as in
 * `/etc/nginx/htpasswd`, such a word is no call.
 */
const RANDOM = new RegExp(
  "(?<![\\w./-])(rand(Alpha|AlphaNum|Ascii|Bytes|Int|Numeric)|uuidv4|shuffle|bcrypt|htpasswd|encryptAES|genPrivateKey|" +
    "gen(CA|SelfSignedCert|SignedCert)(WithKey)?)(?![\\w/:-])",
);

/** These are everyday words too, so they count only where a template could call them. */
const CLOCK = /(^-?|[\s(|=])(now|ago)([\s)|]|$)/;

/** Which such functions some texts name. Values and plain files count, since a chart can pass them to `tpl`. */
export function variationIn(texts: Iterable<string>): Variation {
  const found = { random: false, clock: false };
  for (const text of texts) {
    if (!text.includes("{{")) continue;
    found.random ||= RANDOM.test(text);
    found.clock ||= text.split("{{").slice(1).some((rest) => !/^-? ?\/\*/.test(rest) && CLOCK.test(actionIn(rest)));
  }
  return found;
}

function actionIn(afterBraces: string): string {
  return afterBraces.split("}}", 1)[0];
}
