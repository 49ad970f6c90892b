/** What may make a chart print something else from the same values. */
export interface Variation {
  random: boolean;
  clock: boolean;
  /** Whether it names a function that is harmless in most charts, and that varies only if it is used carelessly. */
  careless: boolean;
}

const CONSTANT: Variation = { random: false, clock: false, careless: false };

export function isConstant({ random, clock, careless }: Variation): boolean {
  return !random && !clock && !careless;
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

/**
 * `keys` and `values` give a mapping's entries in any order, and the functions for dates take the present time in place
 * of an argument that is no time.
 */
const CARELESS = /(^-?|[\s(|=])(keys|values|date|dateInZone|date_in_zone|htmlDate|htmlDateInZone)([\s)|]|$)/;

/**
 * Which such functions some texts name, beside those that are `known`. Values and plain files count, since a chart can
 * pass them to `tpl`.
 */
export function variationIn(texts: Iterable<string>, known: Variation = CONSTANT): Variation {
  const found = { ...known };
  for (const text of texts) {
    if (!text.includes("{{")) continue;
    const actions = text.split("{{").slice(1).filter((rest) => !/^-? ?\/\*/.test(rest)).map(actionIn);
    found.random ||= RANDOM.test(text);
    found.clock ||= actions.some((action) => CLOCK.test(action));
    found.careless ||= actions.some((action) => CARELESS.test(action));
  }
  return found;
}

function actionIn(afterBraces: string): string {
  return afterBraces.split("}}", 1)[0];
}
